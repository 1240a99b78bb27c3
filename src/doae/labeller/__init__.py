"""The labelling page: its server, its state and its static files."""
