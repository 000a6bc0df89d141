"""From a film to its hits: the engine, the verifier and the index together."""
