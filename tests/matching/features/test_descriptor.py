import hashlib

from artglance import Collection
from artglance.features import descriptor


def test_new_weights_come_with_a_new_version():
    """Stored codes are extracted again only if the version changes. Update both together."""
    weights = hashlib.sha256(descriptor.PROJECTION.read_bytes()).hexdigest()[:12]
    assert (Collection().method.version, weights) == (2, "387a281808e9")
