"""The `doae` command: parse, call, print."""
