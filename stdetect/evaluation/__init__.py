"""Matching hits to events, precision and recall, and their plot."""
