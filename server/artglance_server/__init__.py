"""The catalogue store, the server and the `artglance` command."""
