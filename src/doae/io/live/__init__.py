"""Delimited text that is still being written: no line waits for a later one."""
