"""From a table to recordings: the roles of its columns, and logs on change."""
