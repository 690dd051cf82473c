"""Bring a museum's folder, sheet or IIIF collection into the catalogue, and keep it current."""
