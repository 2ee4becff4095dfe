"""One file for each kind of id, with its bit layout at the top."""
