"""Skeletons from ordinary video, by the BlazePose networks of MediaPipe."""
