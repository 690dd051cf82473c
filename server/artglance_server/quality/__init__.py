"""Will it work? Ratings of references, duplicate warnings, and scoring a museum's own photos."""
