"""Datasets on disk. Nothing here needs Blender."""
