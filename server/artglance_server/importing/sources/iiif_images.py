"""Ask an IIIF image service for a picture of a sensible size."""

import math
from collections.abc import Iterator
from contextlib import suppress

from artglance_server.importing.images.download import Fetcher, RefusedError
from artglance_server.importing.listing import Picture
from artglance_server.importing.sources.iiif_values import Node, many, nodes
from artglance_server.limits import MASTER_SIDE


def addresses(picture: Picture, fetcher: Fetcher) -> Iterator[str]:
    """URLs to try in turn. Sizes come from the service, as those in manifests are often wrong."""
    if service := picture.service.removesuffix("/info.json").rstrip("/"):
        size = f"!{MASTER_SIDE},{MASTER_SIDE}"
        with suppress(RefusedError, ArithmeticError, LookupError, TypeError, ValueError):
            size = size_to_ask(nodes(fetcher.json(f"{service}/info.json")[0])[0])
        yield f"{service}/full/{size}/0/default.jpg"
    yield picture.location


def size_to_ask(info: Node) -> str:
    """The size parameter for the largest picture that is both allowed and of use."""
    third = "image/3" in str(info.get("@context")) or info.get("type") == "ImageService3"
    whole = "max" if third else "full"
    width, height = int(info["width"]), int(info["height"])
    if "level0" in str(many(info.get("profile"))[:1]):  # static files: only the listed sizes exist
        sizes = sorted(
            (int(size["width"]), int(size["height"])) for size in nodes(info.get("sizes"))
        )
        if not sizes:
            return whole
        across, down = next((size for size in sizes if max(size) >= MASTER_SIDE), sizes[-1])
        return f"{across},{down}" if third else f"{across},"
    caps = info.copy()
    for profile in nodes(info.get("profile")):
        caps |= profile
    widest: float = caps.get("maxWidth", math.inf)
    scale = min(
        MASTER_SIDE / max(width, height),
        widest / width,
        caps.get("maxHeight", widest) / height,
        math.sqrt(caps.get("maxArea", math.inf) / (width * height)),
    )
    return whole if scale >= 1 else f"{max(1, math.floor(width * scale + 1e-6))},"
