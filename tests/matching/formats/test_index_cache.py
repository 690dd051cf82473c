import pytest

from artglance import Collection
from artglance.errors import FormatError
from artglance.formats import index_cache
from tests.matching.scenes import as_bytes, entry, gallery, named, picture, view


def test_the_cache_gives_the_same_collection(tmp_path):
    changed = gallery().updated([entry(50)], ["p1"])
    index_cache.save(changed, tmp_path, {"cursor": "x"})
    loaded, meta = index_cache.load(tmp_path)
    index_cache.save(Collection(), tmp_path, {})  # must not disturb the one that is mapped
    assert (meta, loaded.revision) == ({"cursor": "x"}, changed.revision)
    assert as_bytes(loaded) == as_bytes(changed)
    assert named(loaded, view(picture(50)).photo) == ["p50"]
    assert len(index_cache.load(tmp_path)[0]) == 0


def test_a_missing_or_damaged_cache_is_refused(tmp_path):
    with pytest.raises(FormatError):
        index_cache.load(tmp_path)
    index_cache.save(gallery(1), tmp_path, {})
    data = bytearray((tmp_path / index_cache.FILE).read_bytes())
    data[-200] ^= 1
    (tmp_path / index_cache.FILE).write_bytes(data)
    with pytest.raises(FormatError, match="checksum"):
        index_cache.load(tmp_path)
