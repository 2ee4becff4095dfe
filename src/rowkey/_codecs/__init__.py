"""Text forms, hashes and the block cipher: pure functions."""
