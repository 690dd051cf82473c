"""What curators and devices do with the store."""
