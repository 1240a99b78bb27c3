"""Everything that fits a stage to data."""
