import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from artglance.errors import FormatError
from artglance.formats import container


def test_a_newer_format_is_refused():
    with pytest.raises(FormatError, match="Upgrade"):
        container.unpack(container.pack("test", 2, {}, {}), "test", 1)


@given(st.data())
def test_any_damage_to_a_container_is_noticed(data):
    whole = container.pack(
        "test", 1, {"a": "é"}, {"x": np.arange(9), "none": np.empty((0, 3), "f4")}
    )
    at, bit = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(0, 7))
    assert container.unpack(whole, "test", 1)[1]["x"].tolist() == list(range(9))
    for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :]):
        with pytest.raises(FormatError):
            container.unpack(damaged, "test", 1)
