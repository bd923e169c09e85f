"""Scenes as plain data: frozen dataclasses and NumPy arrays, in metres, with z up."""
