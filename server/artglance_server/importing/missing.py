"""Which paintings a source used to list and no longer does."""

from collections import Counter
from collections.abc import Mapping

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import Listing
from artglance_server.importing.merge import ImportState
from artglance_server.store import Record

LARGE_SHARE = 0.2  # of the paintings on view; a rehang moves fewer, a broken export more


def source_name(given: str, listing: Listing, states: Mapping[str, ImportState]) -> str:
    """A new file that mostly lists an earlier one's paintings, as a dated export does, is it."""
    if any(state.source == given for state in states.values()):
        return given
    earlier = Counter(states[each].source for each in listing.items if each in states)
    for name, count in earlier.most_common(1):
        if count > len(listing.items) / 2:
            return name
    return given


def find_missing(
    listing: Listing,
    source: str,
    records: Mapping[str, Record],
    states: Mapping[str, ImportState],
    *,
    force: bool,
) -> list[str]:
    """Never a painting that a curator added, or that another source lists."""
    shown = [
        painting_id
        for painting_id, state in states.items()
        if state.source == source and not state.missing
        if painting_id in records and not records[painting_id].fields.hidden
    ]
    listed = listing.items.keys() | listing.failed_ids
    missing = [each for each in shown if each not in listed]
    if force or not missing:
        return missing
    if not listing.complete:
        doubt = "part of the source could not be read"
    elif len(missing) > LARGE_SHARE * len(shown) and (len(missing) > 1 or len(shown) < 3):
        doubt = "so many suggests a truncated export or an unmounted share"
    else:
        return missing
    raise InvalidError(
        f"--hide-missing would hide {len(missing):,} of {len(shown):,} paintings, such as "
        f"{missing[0]!r}, and {doubt}. Nothing was changed. Check the source, or add --force."
    )
