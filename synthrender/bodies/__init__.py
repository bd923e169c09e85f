"""Builds a subject from a body. There is no chance in it but the body's own seeds."""
