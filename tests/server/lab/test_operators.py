import json
from functools import partial
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artglance.errors import FormatError
from artglance.features import descriptor, local
from artglance.imaging.resize import to_grey
from artglance.simulation.paintings import paint
from artglance_server.errors import InvalidError
from artglance_server.lab import Picture, evolution
from artglance_server.lab.fitness import Pair, mean_f_measure
from artglance_server.lab.operators import (
    BINARY,
    INPUTS,
    MAX_STEPS,
    PEREZ_OLAGUE,
    PLAIN,
    UNARY,
    Operator,
)
from tests.server.samples import picture, wall

GREY = to_grey(paint(1, 200))

expressions = st.recursive(
    st.sampled_from([(name,) for name in INPUTS]),
    lambda inner: (
        st.builds(lambda f, a: (f, *a), st.sampled_from([*UNARY]), inner)
        | st.builds(lambda f, a, b: (f, *a, *b), st.sampled_from([*BINARY]), inner, inner)
    ),
    max_leaves=8,
).filter(lambda steps: len(steps) <= MAX_STEPS)


@pytest.fixture(scope="module")
def patches():
    found = local.find_patches(GREY, 20)[1]
    found[..., 0] = 255  # a flat patch makes every denominator zero
    return found


@settings(max_examples=60)
@given(steps=expressions)
def test_every_expression_gives_finite_descriptors(patches, steps):
    assert np.isfinite(descriptor.histograms(patches, Operator(steps))).all()


def test_operators_compute_what_they_say():
    y, x = np.indices((16, 16), np.float32)[..., None]
    surface = 16 * x * y + x**3 / 6  # Ixy is 16, and Ixx is x
    weights = PEREZ_OLAGUE(surface, surface)
    root = np.sqrt(np.abs(4 - np.array([9.5, 11.5])))
    assert weights[7, 10, 0] == pytest.approx(np.sqrt((root[1] - root[0]) / 2), rel=1e-3)
    assert str(PEREZ_OLAGUE) == "sqrt(dx(sqrt(sub(sqrt(Ixy), Ixx))))"


def test_a_saved_operator_loads_back(tmp_path):
    PEREZ_OLAGUE.save(tmp_path / "a.json", {"seed": 3})
    assert Operator.load(tmp_path / "a.json") == PEREZ_OLAGUE


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ({"format": 1, "steps": ["print('x')"]}, "is none of"),
        ({"format": 1, "steps": [["I"]]}, "is none of"),
        ({"format": 1, "steps": ["add", "I"]}, "incomplete"),
        ({"format": 1, "steps": []}, "incomplete"),
        ({"format": 1, "steps": ["I", "I"]}, "follow the end"),
        ({"format": 1, "steps": ["abs"] * 2000 + ["I"]}, "more than"),
        ({"format": 2, "steps": ["I"]}, "newer release"),
        ([], "it needs"),
    ],
)
def test_anything_else_is_refused(tmp_path, saved, cause):
    (tmp_path / "a.json").write_text(json.dumps(saved))
    with pytest.raises(FormatError, match=cause):
        Operator.load(tmp_path / "a.json")


def test_f_measure_is_high_for_a_copy_and_low_for_a_blind_descriptor():
    pair = Pair.of(GREY, GREY, np.eye(3), 100)
    assert pair.f_measure(PLAIN) > 0.7
    assert pair.f_measure(Operator(("sub", "I", "I"))) < 0.05


def test_evolution_is_seeded_time_boxed_and_keeps_its_best(monkeypatch):
    monkeypatch.setattr(evolution, "PAIRS", 1)
    monkeypatch.setattr(evolution, "POPULATION", 12)
    training, _ = evolution.split_pairs([Picture(str(n), partial(picture, n)) for n in (1, 2)], 0)
    first, again = ([*islice(evolution.evolve(training, 5, 600), 4)] for _ in range(2))
    assert first == again
    assert [generation.number for generation in first] == [1, 2, 3, 4]
    assert first[-1].f_measure > mean_f_measure(training, PLAIN) - 0.01
    assert len([*evolution.evolve(training, 5, 0)]) == 1


def test_evolving_needs_two_paintings_with_detail(monkeypatch):
    monkeypatch.setattr(evolution, "PAIRS", 1)
    one = Picture("a", partial(picture, 1))
    for references in ([one, one], [one, Picture("b", wall)]):
        with pytest.raises(InvalidError, match="Add more paintings"):
            evolution.split_pairs(references, 0)
