"""Readers, from bytes to recordings, and the CSV writer."""
