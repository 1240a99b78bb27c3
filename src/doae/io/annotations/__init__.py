"""Labels that were made in other programs, and the recordings that they belong to."""
