"""Whole-body actions: tracks of people, and linear classifiers of their motion and look."""
