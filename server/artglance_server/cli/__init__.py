"""The `artglance` command."""
