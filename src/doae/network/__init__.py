"""Fitted models: their stages and their file. NumPy only."""
