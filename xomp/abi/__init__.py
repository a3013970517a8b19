"""Data layouts, flag bits and runtime signatures, each stated once."""
