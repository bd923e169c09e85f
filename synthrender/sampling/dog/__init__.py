"""Draws dogs: breeds, postures, gaits and packs."""
