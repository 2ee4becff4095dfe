"""Integer keys in blocks: counters, sequences and allocators."""
