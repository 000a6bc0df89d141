"""What is kept of scanned films, so that they need not be decoded again."""
