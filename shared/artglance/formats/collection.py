"""A collection as plain data and plain arrays: the body of bundles and of the index cache."""

from artglance.arrays import Array
from artglance.collection import Collection
from artglance.errors import FormatError
from artglance.formats.container import Arrays, Meta
from artglance.formats.paintings import from_meta, to_meta
from artglance.index.segment import Segment
from artglance.index.vocabulary import Vocabulary


def to_arrays(collection: Collection) -> tuple[Meta, dict[str, Array]]:
    whole, ids = collection.compacted(), sorted(collection.paintings)
    meta = {
        "method": whole.method.name,
        "method_version": whole.feature_version,
        "revision": whole.revision,
        **to_meta(whole.paintings[painting_id] for painting_id in ids),
        "references": [whole.reference_keys(painting_id) for painting_id in ids],
    }
    features = whole.segments[0].to_arrays() if whole.segments else {}
    return meta, {**whole.vocabulary.to_arrays(), **features}


def from_arrays(meta: Meta, arrays: Arrays, saved_index: Array | None = None) -> Collection:
    """Features of an earlier version are searched as they are."""
    try:
        empty = Collection(meta["method"])
        empty.feature_version, empty.revision = int(meta["method_version"]), int(meta["revision"])
        pairs = zip(from_meta(meta), meta["references"], strict=True)
        entries = {painting.id: (painting, tuple(keys)) for painting, keys in pairs}
        if empty.feature_version > empty.method.version:
            raise FormatError(
                f"Its features are version {empty.feature_version}, and this release reads up to "
                f"{empty.method.version}. Upgrade Artglance here."
            )
        empty.vocabulary = vocabulary = Vocabulary.from_arrays(arrays)
        keys = [key for _, own in entries.values() for key in own]
        segment = Segment.from_arrays(vocabulary, keys, arrays, saved_index) if keys else None
        return empty.restored(entries, segment)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise FormatError(f"The collection is damaged ({error!r}).") from None
