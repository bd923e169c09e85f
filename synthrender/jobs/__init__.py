"""Planning, resuming and running renders."""
