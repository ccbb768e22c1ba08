"""What a benchmark is: one piece of work, done by us and by the best that libraries offer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Work = Callable[[], Any]


@dataclass(frozen=True)
class Contest:
    """Each callable does the work once and returns its answer, which must agree within `atol`.

    A peer imports its library when it is called, so that a missing one skips that peer alone.
    """

    ours: Work
    peers: Mapping[str, Work] = field(default_factory=dict)
    atol: float | None = 1e-5  # None where the answers are random, or are checked by the work
    atol_by_peer: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """`prepare(size)` makes the inputs, untimed. Growth is measured from size / 10 to size."""

    name: str
    prepare: Callable[[int], Contest]
    size: int
    target: float = 2.0
    grows: bool = True
    most_gigabytes: float | None = None  # a goal for the whole process, inputs included
    all_cores: bool = False

    @property
    def is_command(self) -> bool:
        """Its memory is then that of the largest process that it starts."""
        return "command" in self.name
