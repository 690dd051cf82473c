"""Will it work? Ratings of references, duplicate warnings, and scoring a museum's own photos."""

from artglance_server.quality.lookalikes import find_lookalikes

__all__ = ["find_lookalikes"]
