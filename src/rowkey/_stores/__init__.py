"""Where counters are kept: the `Store` protocol, and its SQL and memory forms."""
