"""Other tools' formats, and the choice of hits to take away."""
