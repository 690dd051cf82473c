"""Recognize paintings in photos."""
