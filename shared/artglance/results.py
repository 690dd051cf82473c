"""What recognition returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from artglance import details
from artglance.arrays import Array
from artglance.geometry import with_plinth
from artglance.painting import Painting, Shape

Card = Callable[[Painting], dict[str, Any]]
Reason = Literal["look_alike", "similar", "to_the_side", "near_miss", "label"]
Hint = Literal["look_alikes", "off_centre", "too_dark", "glare", "blurred", "too_far"]


@dataclass(frozen=True, eq=False)
class Match:
    """A reference located in the photo, and how well the two agree there."""

    painting: Painting
    reference: str
    """The key of the reference."""
    confidence: float
    outline: Array
    """(4, 2) float32 corners in the photo: the painting's top left first, clockwise."""
    strength: float
    """How much agrees, on the method's own scale. It compares matches within one region."""
    pairs: Array
    """(n, 2, 2) agreeing features: x and y as shares of the reference, then in photo pixels."""
    plain: bool = False
    """Whether only its shape and its one colour agree, which never names a painting."""
    contradiction: float = 0
    """How much should agree and does not. From 1 up, this is not the painting."""
    spots: Array | None = None
    """(n, 3) where: x and y in photo pixels, and how much, from 0 to 1."""
    from_image: Array | None = None
    """(3, 3) from shares of the catalogue image to those of `outline`, if details need it."""

    shape: Shape = "flat"
    """That of the reference, which is known even where the painting's is blank."""

    @property
    def place(self) -> Array:
        """The outline at which a camera is aimed for it. An object's includes its plinth."""
        return with_plinth(self.outline) if self.shape == "round" else self.outline

    def to_dict(
        self, card: Card = Painting.to_dict, size: tuple[int, int] | None = None
    ) -> dict[str, Any]:
        """With the photo's `size`, details outside it are left out."""
        painting = card(self.painting)
        titled = painting.get("details", self.painting.details)
        return {
            "painting": painting,
            "confidence": round(self.confidence, 3),
            "outline": _points(self.outline),
            "details": details.in_view(self, titled, size) if titled else [],
        }


@dataclass(frozen=True, eq=False)
class Suggestion:
    painting: Painting
    reason: Reason
    evidence: Match | None = None
    """Where the pixels put it, if they do."""
    outline: Array | None = None
    """Where its label is, for the reason "label"."""

    def to_dict(self, card: Card = Painting.to_dict) -> dict[str, Any]:
        outline = self.evidence.outline if self.evidence else self.outline
        points = None if outline is None else _points(outline)
        return {"painting": card(self.painting), "reason": self.reason, "outline": points}


@dataclass(frozen=True, eq=False)
class Result:
    matches: tuple[Match, ...]
    suggestions: tuple[Suggestion, ...]
    hint: Hint | None
    width: int
    height: int
    revision: int
    timings_ms: dict[str, float]

    def to_dict(self, card: Card = Painting.to_dict) -> dict[str, Any]:
        """The reply of the API, the commands and the edge. `card` describes each painting."""
        return {
            **vars(self),
            "matches": [match.to_dict(card, (self.width, self.height)) for match in self.matches],
            "suggestions": [suggestion.to_dict(card) for suggestion in self.suggestions],
        }


def _points(outline: Array) -> list[list[int]]:
    return [[round(x), round(y)] for x, y in outline.tolist()]
