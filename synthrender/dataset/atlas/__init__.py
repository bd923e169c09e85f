"""Draws a rest shape with its points numbered, for choosing landmarks."""
