"""What can be imported, read into rows."""
