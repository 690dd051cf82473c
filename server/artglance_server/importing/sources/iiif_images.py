"""Ask an IIIF image service for a picture of a sensible size."""

import math
from collections.abc import Iterator

from artglance_server.errors import InvalidError
from artglance_server.importing.images.download import Fetcher, RefusedError
from artglance_server.importing.listing import Picture
from artglance_server.importing.sources.iiif_values import Node, many, nodes
from artglance_server.limits import MASTER_SIDE

CUT_HERE = "#xywh="
"""In a picture's address, it marks a region that has to be cut out after downloading."""

_ODD_INFO = (RefusedError, ArithmeticError, LookupError, TypeError, ValueError)


def addresses(picture: Picture, fetcher: Fetcher) -> Iterator[str]:
    """URLs to try in turn. Sizes come from the service, as those in manifests are often wrong."""
    if service := picture.service.removesuffix("/info.json").rstrip("/"):
        try:
            sizes = sizes_to_ask(nodes(fetcher.json(f"{service}/info.json")[0])[0], picture.region)
        except _ODD_INFO:
            sizes = [f"!{MASTER_SIDE},{MASTER_SIDE}"]
        except InvalidError:  # it is down
            sizes = []
        for size in sizes:
            yield f"{service}/{picture.region or 'full'}/{size}/0/default.jpg"
    yield picture.location


def box_of(region: str, width: float, height: float) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of a region, in the pixels of an image of this size."""
    x, y, across, down = map(float, region.removeprefix("pct:").split(","))
    sx, sy = (width / 100, height / 100) if region.startswith("pct:") else (1, 1)
    return x * sx, y * sy, min(width, (x + across) * sx), min(height, (y + down) * sy)


def sizes_to_ask(info: Node, region: str = "") -> list[str]:
    """Size parameters for the largest picture that is both allowed and of use, best first."""
    third = "image/3" in str(info.get("@context")) or info.get("type") == "ImageService3"
    whole = "max" if third else "full"
    left, top, right, bottom = box_of(
        region or "pct:0,0,100,100", int(info["width"]), int(info["height"])
    )
    width, height = round(right - left), round(bottom - top)
    if "level0" in str(many(info.get("profile"))[:1]):  # static files: the whole, and listed sizes
        sizes = sorted(
            (int(each["width"]), int(each["height"])) for each in nodes(info.get("sizes"))
        )
        listed = [f"{across},{down}" if third else f"{across}," for across, down in sizes]
        ample = [text for text, size in zip(listed, sizes, strict=True) if max(size) >= MASTER_SIDE]
        return [] if region else list(dict.fromkeys([*ample[:1], whole, *listed[-1:]]))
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
    return [whole if scale >= 1 else f"{max(1, math.floor(width * scale + 1e-6))},"]
