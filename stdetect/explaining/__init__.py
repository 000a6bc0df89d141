"""Show where in space and time a model looks."""
