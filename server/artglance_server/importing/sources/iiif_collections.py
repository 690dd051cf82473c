"""Walk an IIIF collection, with its pages and subcollections, to its manifests."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from artglance_server.errors import InvalidError
from artglance_server.importing.images.download import CONNECTIONS, Fetcher, shown
from artglance_server.importing.listing import Listing, is_url
from artglance_server.importing.sources.iiif_values import Node, id_of, nodes, type_of

_TYPES = ("manifest", "collection", "collectionpage")


@dataclass
class _Tally:
    """What one collection says that it holds, and what all its pages list."""

    name: str
    total: int = 0
    members: set[str] = field(default_factory=set)
    within: "_Tally | None" = None

    def count(self, urls: list[str]) -> None:
        self.members.update(urls)
        if self.within:  # a total may count what subcollections hold
            self.within.count(urls)


def is_iiif(document: Any) -> bool:
    return isinstance(document, dict) and type_of(document) in _TYPES


def resolve(base: str, node: Node) -> str:
    try:
        return urljoin(base, id_of(node))
    except ValueError:
        return id_of(node)


def canvases_of(manifest: Node) -> list[Node]:
    if sequences := nodes(manifest.get("sequences")):
        return nodes(sequences[0].get("canvases"))
    return nodes(manifest.get("items")) if type_of(manifest) == "manifest" else []


def find_manifests(
    document: Any,
    base: str,
    source: str,
    fetcher: Fetcher,
    listing: Listing,
    advance: Callable[[], None],
) -> Iterator[tuple[Node, str]]:
    """Each manifest, with the URL that its links start from. Failures go to `listing`."""
    tallies = [_Tally(shown(source))]
    queue = deque([(_checked(document, shown(source)), base, tallies[0])])
    seen = {source, base}

    def follow(member: Node, url: str) -> tuple[Node, str] | InvalidError:
        try:
            if _members(member) or canvases_of(member):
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
            node, base, tally = queue.popleft()
            if type_of(node) == "manifest":
                yield node, base
                continue
            members = {resolve(base, each): each for each in _members(node)}
            pages = {
                resolve(base, each): each
                for key in ("first", "next")
                for each in nodes(node.get(key))
            }
            tally.count(list(members))
            if (total := str(node.get("total", node.get("totalItems")))).isdecimal():
                tally.total = max(tally.total, int(total))
            linked = {url: each for url, each in (members | pages).items() if url not in seen}
            seen.update(linked)
            for url, found in zip(linked, pool.map(follow, linked.values(), linked), strict=True):
                advance()
                if isinstance(found, InvalidError):
                    listing.complete = False
                    listing.fail(shown(url), found)
                elif url in pages or type_of(found[0]) == "manifest":
                    queue.append((*found, tally))
                else:
                    tallies.append(_Tally(shown(url), within=tally))
                    queue.append((*found, tallies[-1]))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    for tally in tallies:
        if len(tally.members) < tally.total:
            listing.complete = False
            text = f"it lists {len(tally.members):,} of its total of {tally.total:,} members."
            listing.fail(tally.name, f"{text} Run the import again later.")


def _checked(document: Any, name: str) -> Node:
    if not is_iiif(document):
        raise InvalidError(
            f"{name} is not an IIIF manifest or collection. Give one of Presentation 2 or 3."
        )
    return dict(document)


def _members(node: Node) -> list[Node]:
    if type_of(node) == "manifest":
        return []
    keys = ("members", "collections", "manifests", "items")
    return [member for key in keys for member in nodes(node.get(key))]
