"""The process that Blender runs in. Its parent never imports bpy."""
