"""A log as a Markov decision process, whose action a at state s draws one step from N(s, a)."""

from typing import Protocol

import numpy as np

from rlfa_bench.core.arrays import Floats, Ints
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.native.compiled import chunks, kernel, thread_map
from rlfa_bench.neighbours.contracts import Neighbours
from rlfa_bench.neighbours.layers import finest_layer, in_layers
from rlfa_bench.neighbours.threaded import CHUNK, take

_NO_FUTURE = -1


class Watcher(Protocol):
    def searched(self, share: float) -> None:
        """Told of each batch of points that is done, by any thread."""

    def swept(self) -> None: ...


class NeighbourChain:
    """The two halves of a Bellman sweep, each in the order that suits the search.

    A value belongs to one of `states`, the next states that have a future, of which there must be
    some. A target belongs to one of the index's `samples`.
    """

    def __init__(
        self,
        data: Transitions,
        neighbours: Neighbours,
        k: int,
        watcher: Watcher,
        with_radii: bool = False,
    ) -> None:
        continuing = ~data.terminated
        arrivals = (
            data.next_states if continuing.all() else data.next_states.compress(continuing, 0)
        )
        self.states, places = neighbours.arrange(arrivals)
        successors = np.full(len(data), _NO_FUTURE, np.int32)
        successors[continuing] = places
        del continuing, arrivals, places
        self.neighbourhoods = neighbours.around(self.states, k, watcher.searched, with_radii)
        self._by_row = data.rewards, successors
        self._by_sample = (
            take(data.rewards, neighbours.samples),
            take(successors, neighbours.samples),
        )
        self._actions = np.flatnonzero(np.bincount(data.actions)).tolist()
        self._finest, self._watcher = finest_layer(data.rewards), watcher

    def targets(self, values: Floats, gamma: float, by_row: bool = False) -> Floats:
        """R_t + γ·V(S_{t+1}), or R_t where the step terminates. `by_row` is the data's order."""
        rewards, successors = self._by_row if by_row else self._by_sample
        targets = np.empty(len(rewards))
        thread_map(
            lambda part: _add_future(rewards[part], successors[part], values, gamma, targets[part]),
            chunks(len(targets), CHUNK),
        )
        return targets

    def best_mean(self, targets: Floats) -> Floats:
        """At each state s, the maximum over a of the mean of the targets in N(s, a)."""
        self._watcher.swept()
        centre, layers = in_layers(targets, self._finest)
        mean = self.neighbourhoods.best_mean
        if len(layers) == 1:
            return mean(layers[0], centre, self._actions)
        best = np.full(len(self.states), -np.inf)
        for action in self._actions:
            np.maximum(best, sum(mean(layer, centre, [action]) for layer in layers), out=best)
        return best


@kernel
def _add_future(
    rewards: Floats, successors: Ints, values: Floats, gamma: float, targets: Floats
) -> None:
    for t in range(len(targets)):
        future = 0.0 if successors[t] == _NO_FUTURE else values[np.uint32(successors[t])]
        targets[t] = rewards[t] + gamma * future
