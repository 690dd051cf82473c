"""Background jobs. Each call does under a second of work, and returns whether it found any."""

from artglance.collection import Collection
from artglance.errors import ImageError
from artglance.imaging.decode import decode_image
from artglance_server.errors import NotFoundError
from artglance_server.ocr import extra
from artglance_server.store import Store

_MIN_CONFIDENCE = 0.8  # a doubtful reading would only bring wrong paintings into results
_MIN_CHARACTERS = 3


def rate_reference(store: Store, collection: Collection) -> bool:
    """Rate a new reference and look for its duplicates, so that an import need not."""
    for reference in store.unrated(1):
        from artglance_server.quality.checks import assess, save

        save(store, assess(store, collection, reference))
        return True
    return False


def infer_shape(store: Store, collection: Collection) -> bool:
    """Look at a painting that an earlier release stored, and index it again if it is round."""
    return store.infer_next_shape()


def read_inscription(store: Store, collection: Collection) -> bool:
    """Read what is written in a new reference, so that search can find it."""
    # Without the extra, references stay unread, and are read once it is installed.
    for reference in store.unread(1) if extra.installed() else ():
        store.set_words(reference.key, _words_in(store, reference.key))
        return True
    return False


def _words_in(store: Store, key: str) -> str:
    from artglance_server.ocr.lines import group_labels
    from artglance_server.ocr.pipeline import read_text

    try:
        picture = decode_image(store.master(key))
    except (NotFoundError, ImageError):
        return ""
    lines = [line for line in read_text(picture) if line.confidence >= _MIN_CONFIDENCE]
    words = " ".join(line.text for label in group_labels(lines) for line in label.lines)
    return words if len(words) >= _MIN_CHARACTERS else ""


JOBS = {"shapes": infer_shape, "inscriptions": read_inscription, "ratings": rate_reference}
"""By the name of the lease that each runs under. Replicas must agree on these names."""
