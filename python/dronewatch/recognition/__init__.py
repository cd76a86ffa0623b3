"""The model, and a frame's way to its record."""
