"""Jobs that use whole models."""
