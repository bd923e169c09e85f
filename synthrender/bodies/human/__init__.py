"""Builds adult women: shape, skin, hair, clothes and pose."""
