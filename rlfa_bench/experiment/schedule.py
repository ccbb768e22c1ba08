"""The order of tasks: long ones first, so that no core is left with one at the end."""

import heapq
from collections import deque
from collections.abc import Sequence

from rlfa_bench.experiment.cells import Cell


class Schedule:
    """Each cell's first task goes out early, largest sizes first, to find out how long it takes.

    The others follow in order of that time. A cell not yet timed counts as the longest.
    """

    def __init__(self, waiting: Sequence[tuple[Cell, Sequence[int]]]) -> None:
        ordered = sorted(waiting, key=lambda entry: -sum(entry[0].sizes))
        self._cells = [cell for cell, _ in ordered]
        self._numbers = [deque(numbers) for _, numbers in ordered]
        self._places = {cell.key: place for place, cell in enumerate(self._cells)}
        # (stage, −seconds, place), where stage is 0 before the first task, 1 during it, 2 after
        self._ranks = [(0, 0.0, place) for place in range(len(ordered))]
        self._heap = list(self._ranks)

    def peek(self) -> Cell | None:
        while self._heap:
            place = self._heap[0][2]
            if self._numbers[place] and self._heap[0] == self._ranks[place]:
                return self._cells[place]
            heapq.heappop(self._heap)
        return None

    def take(self, cell: Cell) -> int:
        """The seed number of this cell's next task."""
        place = self._places[cell.key]
        if self._ranks[place][0] == 0:
            self._rank((1, 0.0, place))
        return self._numbers[place].popleft()

    def timed(self, cell: Cell, seconds: float) -> None:
        self._rank((2, -seconds, self._places[cell.key]))

    def _rank(self, rank: tuple[int, float, int]) -> None:
        self._ranks[rank[2]] = rank
        heapq.heappush(self._heap, rank)
