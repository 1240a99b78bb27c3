"""The steps of a fitted model, and running them in batches or live. NumPy only."""
