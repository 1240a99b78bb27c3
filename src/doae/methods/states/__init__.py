"""States that recur, found without labels."""
