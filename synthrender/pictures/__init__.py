"""Users' photos as they are shown, and video for them to watch."""
