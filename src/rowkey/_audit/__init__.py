"""Audit the keys of an existing database.

A `Surveyor` reads the catalog and answers probes, each check here gives its findings, and a
`Mender` writes their SQL. Those two are in each database's folder.
"""
