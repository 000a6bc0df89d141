"""Frames by time, shots and photos. The only package that imports av."""
