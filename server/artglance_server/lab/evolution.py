"""Evolve the descriptor's gradient weighting by genetic programming (Perez and Olague 2009)."""

import random
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import count
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from deap import algorithms, base, gp, tools

from artglance.features import descriptor
from artglance.features.descriptor import Weighting
from artglance_server.errors import InvalidError
from artglance_server.lab import Picture
from artglance_server.lab.fitness import Pair, mean_f_measure, simulated_pair
from artglance_server.lab.operators import ARITY, MAX_STEPS, PEREZ_OLAGUE, PLAIN, Operator

PAIRS = 32  # of each kind; more make the fitness steadier and each generation slower
POPULATION = 50
_ELITE = 2
_TOURNAMENT = 3
_CROSSOVER, _MUTATION = 0.6, 0.4
_STEP_COST = 0.0003  # in F-measure, so that a step which gains nothing is dropped
_ROOT = Operator(("sqrt", "magnitude"))

YARDSTICKS: dict[str, Weighting] = {
    "plain": PLAIN,
    "default": descriptor.root_magnitude,
    "Perez and Olague": PEREZ_OLAGUE,
}


class Generation(NamedTuple):
    number: int
    best: Operator
    f_measure: float
    """On the training pairs."""


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Tree(gp.PrimitiveTree):  # type: ignore[misc]
    def __init__(self, nodes: Any) -> None:
        super().__init__(nodes)
        self.fitness = _Fitness()

    def operator(self) -> Operator:
        return Operator(tuple(node.name for node in self))


def split_pairs(references: Sequence[Picture], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Simulated views to train on and to hold back. No painting is in both."""
    rng = np.random.default_rng(seed)
    one_each = list({reference.painting_id: reference for reference in references}.values())
    order = rng.permutation(len(one_each))
    halves = []
    for half in (order[::2], order[1::2]):
        pairs: list[Pair] = []
        for number in np.resize(half, 3 * PAIRS if len(half) else 0):
            if len(pairs) < PAIRS and (pair := simulated_pair(one_each[number].pixels(640), rng)):
                pairs.append(pair)
        if not pairs:
            raise InvalidError(
                "Evolving needs paintings with some detail: at least one to train on and "
                "one to hold back. Add more paintings."
            )
        halves.append(pairs)
    return halves[0], halves[1]


def evolve(pairs: Sequence[Pair], seed: int, seconds: float) -> Iterator[Generation]:
    """Each generation's best, until time is up. The same seed gives the same generations."""
    deadline = monotonic() + seconds
    random.seed(seed)  # DEAP draws from the global generator
    measure = cache(partial(mean_f_measure, pairs))
    primitives, toolbox = _breeding()
    known = [[primitives.mapping[s] for s in each.steps] for each in (PLAIN, _ROOT, PEREZ_OLAGUE)]
    grown = [gp.genHalfAndHalf(primitives, 1, 3) for _ in range(POPULATION - len(known))]
    population = [_Tree(nodes) for nodes in known + grown]
    tried: set[Operator] = set()
    for number in count(1):
        for place, tree in enumerate(population):
            # A generation cut short would depend on the machine's speed, so it is dropped. The
            # first is kept instead, since there must be an answer.
            if monotonic() > deadline and number > 1:
                return
            if monotonic() > deadline and place >= len(known):
                del population[place:]
                break
            tree.fitness.values = (measure(tree.operator()) - _STEP_COST * len(tree),)
        elite = tools.selBest(population, _ELITE)
        yield Generation(number, elite[0].operator(), measure(elite[0].operator()))
        parents = tools.selTournament(population, POPULATION - _ELITE, _TOURNAMENT)
        tried.update(tree.operator() for tree in population)
        population = elite
        for child in algorithms.varAnd(parents, toolbox, _CROSSOVER, _MUTATION):
            while child.operator() in tried:  # or copies of the best soon crowd out all else
                (child,) = toolbox.mutate(child)
            tried.add(child.operator())
            population.append(child)


def _breeding() -> tuple[Any, Any]:
    """DEAP only rearranges the names. Operator gives them their meaning."""
    primitives = gp.PrimitiveSet("weighting", 0)
    for name, arity in ARITY.items():
        if arity:
            primitives.addPrimitive(None, arity, name)
        else:
            primitives.addTerminal(name, name)
    branch = partial(gp.genGrow, min_=0, max_=2)
    mutations = [
        partial(gp.mutUniform, expr=branch, pset=primitives),
        partial(gp.mutInsert, pset=primitives),
        partial(gp.mutNodeReplacement, pset=primitives),
        gp.mutShrink,
    ]
    limited = gp.staticLimit(len, MAX_STEPS)
    toolbox = base.Toolbox()
    toolbox.register("mate", limited(gp.cxOnePoint))
    toolbox.register("mutate", limited(lambda tree: random.choice(mutations)(tree)))
    return primitives, toolbox
