"""Read IIIF Presentation 2 and 3 manifests and collections."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from artglance.painting import TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.fields import check_id, fold
from artglance_server.importing.images.download import CONNECTIONS, Fetcher, shown
from artglance_server.importing.images.locate import locate_images
from artglance_server.importing.listing import ImportOptions, Item, Listing, Picture, is_url
from artglance_server.importing.mapping.columns import map_columns
from artglance_server.importing.mapping.rows import SheetConventions, fill_fields
from artglance_server.importing.sources.iiif_values import (
    Node,
    id_of,
    main_text,
    many,
    nodes,
    texts,
    type_of,
)
from artglance_server.importing.sources.tables import read_text

_JOINTS = {"artist": "|", "description": "\n"}
_VIEW_WORDS = re.compile(
    r"\b(recto|verso|front|back|reverse|detail|(un)?framed?|overall|x-?ray|infrared|object|image"
    r"|view|canvas|page|folio|[pfrv])\b|[\W\d_]"
)


def read_iiif(
    source: str,
    options: ImportOptions,
    fetcher: Fetcher,
    advance: Callable[[], None] = lambda: None,
) -> Listing:
    """`source` is the URL or path of a manifest or a collection."""
    listing = Listing()
    document, base = fetcher.json(source) if is_url(source) else (_read_file(source, options), "")
    queue = deque([(_checked(document, shown(source)), base)])
    seen = {source, base}
    works: list[tuple[Item, dict[str, str]]] = []

    def follow(member: Node, url: str) -> tuple[Node, str] | InvalidError:
        try:
            if _members(member) or _canvases(member):
                return member, url
            if not is_url(url):
                raise InvalidError("it is not a web address. List manifests by their full URLs.")
            document, final = fetcher.json(url)
            return _checked(document, "it"), final
        except InvalidError as error:
            return error

    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        while queue:
            node, base = queue.popleft()
            if type_of(node) == "manifest":
                works += _works(node, base, options, listing)
                continue
            members = {_resolve(base, each): each for each in _members(node)}
            for page in nodes(node.get("first") or node.get("next")):
                members[_resolve(base, page)] = page
            urls = [url for url in members if url not in seen]
            seen.update(urls)
            results = pool.map(follow, [members[url] for url in urls], urls)
            for url, found in zip(urls, results, strict=True):
                advance()
                if isinstance(found, InvalidError):
                    listing.complete = False
                    listing.fail(shown(url), found)
                else:
                    queue.append(found)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

    conventions = SheetConventions.of([cells for _, cells in works], options.dates)
    for item, cells in works:
        try:
            item.id = check_id(cells.get("id") or _path_of(item.place))
            fill_fields(item, cells, conventions, listing)
            item.whole = True
            listing.add(item)
        except InvalidError as error:
            listing.fail(item.place, error, item.id)
    if options.images:
        locate_images(listing, options.images, options)
    return listing


def _read_file(source: str, options: ImportOptions) -> Any:
    try:
        return json.loads(read_text(Path(source), options.encoding))
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"{source} is not valid JSON ({error}). Download it again.") from None


def _checked(document: Any, name: str) -> Node:
    if not isinstance(document, dict) or type_of(document) not in ("manifest", "collection"):
        raise InvalidError(
            f"{name} is not an IIIF manifest or collection. Give one of Presentation 2 or 3."
        )
    return document


def _resolve(base: str, node: Node) -> str:
    try:
        return urljoin(base, id_of(node))
    except ValueError:
        return id_of(node)


def _members(node: Node) -> list[Node]:
    if type_of(node) == "manifest":
        return []
    keys = ("members", "collections", "manifests", "items")
    return [member for key in keys for member in nodes(node.get(key))]


def _canvases(manifest: Node) -> list[Node]:
    if sequences := nodes(manifest.get("sequences")):
        return nodes(sequences[0].get("canvases"))
    return nodes(manifest.get("items")) if type_of(manifest) == "manifest" else []


def _works(
    manifest: Node, base: str, options: ImportOptions, listing: Listing
) -> list[tuple[Item, dict[str, str]]]:
    """A manifest is one work seen from several sides, or else an album of works."""
    place = shown(_resolve(base, manifest))
    canvases = _canvases(manifest)
    labels = [main_text(texts(canvas.get("label"))) for canvas in canvases]
    pictures = [
        [] if options.excludes(label) else _pictures(canvas, base, place, options)
        for canvas, label in zip(canvases, labels, strict=True)
    ]
    cells = _cells(manifest, options, listing.mapping)
    own = [_cells(canvas, options, {}) for canvas in canvases]
    numbered = len({each.get("id") for each in own} - {None, ""}) > 1
    titled = len({_VIEW_WORDS.sub("", fold(label)) for label in labels} - {""}) > 1
    album = numbered or (titled and not cells.get("id") and not cells.get("artist"))
    if not (album if options.canvases is None else options.canvases == "paintings"):
        return [(Item("", place, pictures=[each for some in pictures for each in some]), cells)]
    shared = {name: text for name, text in cells.items() if name.startswith(("credit", "rights"))}
    return [
        (
            Item("", shown(_resolve(base, canvas)), pictures=found),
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
            for key in ("default", "items", "item", "full", "source"):
                body = next(iter(nodes(body.get(key))), body)
            url = _resolve(base, body)
            if type_of(body) in ("image", "") and is_url(url) and not options.excludes(url):
                services = [
                    _resolve(base, service)
                    for service in nodes(body.get("service"))
                    if re.search(r"level\d|ImageService|api/image", str(service))
                ]
                pictures.append(Picture(url, place, next(filter(is_url, services), "")))
    return pictures


def _cells(node: Node, options: ImportOptions, mapping: dict[str, str]) -> dict[str, str]:
    """Text by field. The labelled metadata comes first, being the museum's own record."""
    found: dict[str, dict[str, str]] = {}
    values: dict[str, list[Any]] = defaultdict(list)
    for entry in nodes(node.get("metadata")):
        values[main_text(texts(entry.get("label"))).rstrip(": ")] += many(entry.get("value"))
    labels = list(values)
    for at, name in map_columns(labels, {"image": "", **options.columns}):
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


def _path_of(url: str) -> str:
    """An id for a work that states none. It leaves out the host, which museums change."""
    path = unquote(url.partition("://")[2].partition("/")[2] or url)
    return re.sub(r"(/manifest)?(\.json(ld)?)?/?$", "", path)
