"""Delimited text that announces its maker, and is read by that maker's layout."""
