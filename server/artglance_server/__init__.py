"""The catalogue store, the service and the `artglance` command."""
