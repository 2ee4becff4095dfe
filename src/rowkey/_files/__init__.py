"""Add a key column to a file or a folder of any size, and change nothing else in it."""
