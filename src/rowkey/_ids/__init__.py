"""One file for each kind of id, with its bits at the top."""
