"""From lines of text to paintings."""
