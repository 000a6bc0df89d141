"""From frames to hits: primer, tracks, cuboid search, merging, and the model file."""
