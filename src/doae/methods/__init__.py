"""The methods that fit stages to data, and their settings."""
