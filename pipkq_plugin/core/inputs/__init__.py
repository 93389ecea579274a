"""Sets of parameters, and the reading of their tables into the engine's arrays."""
