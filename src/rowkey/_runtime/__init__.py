"""Clock, randomness, the fork guard, and the primitives that exist in C and in Python."""
