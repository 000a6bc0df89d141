"""The files that users read and write: annotations, photo lists and hits."""
