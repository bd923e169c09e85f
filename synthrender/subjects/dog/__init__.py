"""Dogs: breeds, coats, poses and motion."""
