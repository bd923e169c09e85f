"""The only code that imports bpy. It runs in worker processes."""
