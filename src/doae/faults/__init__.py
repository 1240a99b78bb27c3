"""Scoring faults and filling gaps, from how the signals go together."""
