"""Draws adult women: the options, and how traits go together in real people."""
