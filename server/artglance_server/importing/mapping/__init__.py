"""From a sheet's columns to a painting's fields."""
