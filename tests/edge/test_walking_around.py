import numpy as np
import pytest

from artglance import Collection, Painting
from artglance.simulation.objects import view_of
from artglance_edge import Glasses


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("objects") / "vase.bundle"
    Collection().add(Painting("vase"), view_of(1)).save(path)
    return path


def announced(bundle, frames):
    """At four frames a second."""
    with Glasses(bundle) as glasses:
        events = [glasses.see(frame, at / 4) for at, frame in enumerate(frames)]
    return [event.painting and event.painting.id for event in events if event]


def test_the_name_holds_all_the_way_round_though_the_back_is_unknown(bundle):
    frames = (
        np.roll(view_of(1, d, room=1), round(20 * np.sin(d / 40)), 1) for d in range(0, 360, 6)
    )
    assert announced(bundle, frames) == ["vase"]


def test_turning_away_lets_go(bundle):
    room = np.tile(view_of(1, room=1)[:, :80], (1, 6, 1))
    scene = np.hstack([view_of(1, room=1), room])
    frames = [scene[:, min(left, 480) :][:, :480] for left in range(0, 800, 40)]
    assert announced(bundle, frames) == ["vase", None]
