"""Measure what each kind of key costs a database."""
