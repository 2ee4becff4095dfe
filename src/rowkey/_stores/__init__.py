"""Where counters are kept: the `Store` protocol, and one file for each database."""
