"""The dog."""
