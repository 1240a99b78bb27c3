"""One reader for each format or maker."""
