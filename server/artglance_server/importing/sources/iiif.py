"""Read IIIF Presentation 2 and 3 manifests and collections."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any
from urllib.parse import unquote

from artglance.painting import TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.fields import check_id, fold
from artglance_server.importing.images.download import Fetcher, shown
from artglance_server.importing.images.locate import locate_images
from artglance_server.importing.listing import EXTRA, ImportOptions, Item, Listing, Picture, is_url
from artglance_server.importing.mapping.columns import map_columns
from artglance_server.importing.mapping.conditions import row_filter
from artglance_server.importing.mapping.names import without_views
from artglance_server.importing.mapping.rows import Cells, SheetConventions, clean, fill_fields
from artglance_server.importing.sources.grouping import add_rows
from artglance_server.importing.sources.iiif_collections import canvases_of, find_manifests, resolve
from artglance_server.importing.sources.iiif_images import CUT_HERE
from artglance_server.importing.sources.iiif_values import (
    Node,
    id_of,
    main_text,
    many,
    nodes,
    texts,
    type_of,
)

_JOINTS = {"artist": "|", "description": "\n"}
_REGION = r"(?:pct:)?[\d.]+,[\d.]+,[\d.]+,[\d.]+"

Work = tuple[Item, Cells]


def read_iiif(
    document: Any,
    base: str,
    source: str,
    options: ImportOptions,
    imported: Mapping[str, str],
    fetcher: Fetcher,
    advance: Callable[[], None],
) -> Listing:
    """`document` is a manifest or a collection, and `base` is where its links start from."""
    listing, options = (
        Listing(),
        replace(options, columns={**options.remembered, **options.columns}),
    )
    manifests = find_manifests(document, base, source, fetcher, listing, advance)
    works = [work for node, url in manifests for work in _works(node, url, options, listing)]
    _name(works, imported)
    if options.where:
        names = list(listing.mapping)
        meets = row_filter(options.where, [*listing.mapping.values()], [*enumerate(names)])
        taken = [meets([cells.get(name, "") for name in names]) for _, cells in works]
        listing.filtered_ids = {w[0].id for w, took in zip(works, taken, strict=True) if not took}
        works = list(compress(works, taken))
    rows = [cells for _, cells in works]
    for cells in rows:
        clean(cells)
    conventions, items = SheetConventions.of(rows, options.dates), []
    for item, cells in works:
        try:
            item.id, item.whole = check_id(item.id), True
            fill_fields(item, cells, conventions)
            items.append(item)
        except InvalidError as error:
            listing.fail(item.place, error, item.id)
    add_rows(listing, items)
    if options.images:
        locate_images(listing, options.images, options)
    return listing


def _name(works: list[Work], imported: Mapping[str, str]) -> None:
    """A work that states no id takes its path. The host, which museums change, comes second."""
    hosts = defaultdict(set)
    for item, cells in works:
        item.id = cells.get("id", "")
        if not item.id:
            host, _, path = item.place.rpartition("://")[2].partition("/")
            item.id = re.sub(r"(/manifest)?(\.json(ld)?)?/?$", "", unquote(path or item.place))
            item.spare_id = f"{host}/{item.id}"
            hosts[item.id].add(host)
    for item, _ in works:
        if item.spare_id:
            known = {imported.get(picture.location) for picture in item.pictures}
            if item.spare_id in known or (len(hosts[item.id]) > 1 and item.id not in known):
                item.id = item.spare_id


def _works(manifest: Node, base: str, options: ImportOptions, listing: Listing) -> list[Work]:
    """A manifest is one work seen from several sides, or else an album of works."""
    place = shown(resolve(base, manifest))
    canvases = canvases_of(manifest)
    labels = [main_text(texts(canvas.get("label"))) for canvas in canvases]
    pictures = [
        [] if options.excludes(label) else _pictures(canvas, base, place, options)
        for canvas, label in zip(canvases, labels, strict=True)
    ]
    cells = _cells(manifest, options, listing.mapping)
    own = [_cells(canvas, options, {}) for canvas in canvases]
    numbered = len({each.get("id") for each in own} - {None, ""}) > 1
    titles = {re.sub(r"\d+[rv]?", "", "".join(without_views(label))) for label in labels}
    titled = len(titles - {""}) > 1
    album = numbered or (titled and not cells.get("id") and not cells.get("artist"))
    if not (album if options.canvases is None else options.canvases == "paintings"):
        return [(Item("", place, pictures=[each for some in pictures for each in some]), cells)]
    shared = {name: text for name, text in cells.items() if name.startswith(("credit", "rights"))}
    return [
        (
            Item("", shown(resolve(base, canvas)), pictures=found),
            shared | _cells(canvas, options, listing.mapping),
        )
        for canvas, found in zip(canvases, pictures, strict=True)
        if found
    ]


def _pictures(canvas: Node, base: str, place: str, options: ImportOptions) -> list[Picture]:
    pages = nodes(canvas.get("items"))
    painted = nodes(canvas.get("images")) or [a for page in pages for a in nodes(page.get("items"))]
    pictures = []
    for annotation in painted:
        for body in nodes(annotation.get("resource") or annotation.get("body")):
            # Of a choice, the first is the picture in ordinary light.
            selectors = []
            for key in ("default", "items", "item", "full", "source"):
                selectors += nodes(body.get("selector"))
                body = next(iter(nodes(body.get(key))), body)
            url, _, fragment = resolve(base, body).partition("#")
            if type_of(body) in ("image", "") and is_url(url) and not options.excludes(url):
                services = [
                    resolve(base, service)
                    for service in nodes(body.get("service"))
                    if re.search(r"level\d|ImageService|api/image", str(service))
                ]
                picture = Picture(url, place, next(filter(is_url, services), ""))
                pictures.append(_part_of(picture, body, [*selectors, {"value": fragment}]))
    return pictures


def _part_of(picture: Picture, image: Node, selectors: list[Node]) -> Picture:
    """A canvas may show only a region of its image, which may hold other works too."""
    if cut := re.search(rf"/({_REGION})/[^/]+/[^/]+/[^/]+$", unquote(picture.location)):
        return replace(picture, region=cut[1])
    for selector in selectors:
        text = str(selector.get("region") or selector.get("value") or "").removeprefix("xywh=")
        region = text.removeprefix("pixel:").replace("percent:", "pct:").replace(" ", "")
        if re.fullmatch(_REGION, region):
            width = int(image["width"]) if str(image.get("width")).isdecimal() else 0
            location = f"{picture.location}{CUT_HERE}{region}"
            return replace(picture, location=location, region=region, width=width)
    return picture


def _cells(node: Node, options: ImportOptions, mapping: dict[str, str]) -> dict[str, str]:
    """Text by field. The labelled metadata comes first, being the museum's own record."""
    found: dict[str, dict[str, str]] = {}
    values: dict[str, list[Any]] = defaultdict(list)
    for entry in nodes(node.get("metadata")):
        values[main_text(texts(entry.get("label"))).rstrip(": ")] += many(entry.get("value"))
    labels = list(values)
    # In IIIF an attribution is a credit, and never the artist.
    headings = [EXTRA + label if fold(label) == "attribution" else label for label in labels]
    for at, name in map_columns(headings, {"image": "", **options.columns}, public=True):
        mapping.setdefault(name, labels[at])
        found[name] = texts(values[labels[at]], _JOINTS.get(name, "; "))

    statement = next(iter(nodes(node.get("requiredStatement"))), {}).get("value")
    pages = [each for each in nodes(node.get("rendering")) if each.get("format") == "text/html"]
    links = [*nodes(node.get("homepage")), *nodes(node.get("related")), *pages]
    for name, key, value in (
        ("title", "label", node.get("label")),
        ("description", "summary", node.get("summary") or node.get("description")),
        ("credit", "attribution", statement or node.get("attribution")),
        ("rights", "rights", node.get("rights") or node.get("license")),
        ("link", "homepage", id_of(links[0]) if links else None),
    ):
        if value and not main_text(found.get(name, {})) and options.columns.get(name) != "":
            mapping.setdefault(name, key)
            found[name] = texts(value, _JOINTS.get(name, "; "))

    cells = {}
    for name, by_language in found.items():
        if name == "artist":  # further lines give a nationality and dates
            by_language = {tag: re.sub(r"\n[^|]*", "", text) for tag, text in by_language.items()}
        cells[name] = main_text(by_language)
        if name in TRANSLATABLE and len(by_language) > 1:
            cells |= {f"{name}@{tag}": text for tag, text in by_language.items() if tag}
    return cells
