"""Scripts that train the parameters which ship with the matching package."""
