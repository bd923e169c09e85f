"""The subjects that ship with synthrender."""
