"""Users' own rigged models."""
