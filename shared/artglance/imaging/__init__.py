"""From files to pixels, and back."""
