"""From verified references to an answer."""
