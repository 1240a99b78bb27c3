"""A fitted model, its file, and its live stream. NumPy only."""
