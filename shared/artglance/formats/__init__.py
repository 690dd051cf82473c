"""Collections as files."""
