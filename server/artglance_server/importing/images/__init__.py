"""Finding and loading the pictures that a source names."""
