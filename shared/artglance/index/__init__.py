"""The inverted file: from a code to the nearest stored ones."""
