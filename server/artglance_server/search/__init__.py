"""From typed words to paintings."""
