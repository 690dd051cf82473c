"""The `artglance-edge` command."""
