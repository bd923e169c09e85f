"""What Pillow alone gets wrong between a picture's file and what a viewer shows."""
