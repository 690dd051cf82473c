"""Offline recognition for smart glasses and other small devices."""
