"""What each species has of its own: rig, joint ranges, coat and gear."""
