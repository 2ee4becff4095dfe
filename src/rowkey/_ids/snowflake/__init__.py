"""Snowflakes: their layouts, the generator, and the leases of its worker numbers."""
