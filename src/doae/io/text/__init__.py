"""Delimited text: its dialect, header, numbers and times, and the CSV writer."""
