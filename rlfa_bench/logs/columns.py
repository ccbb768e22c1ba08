"""Which column of a log plays which part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.array_tables import STATE_NAMES
from rlfa_bench.logs.spelling import name_key
from rlfa_bench.logs.table import Table, listed

MOST_COORDINATES = 200
# Ours first, then those of D4RL and Minari
USUAL_NAMES = {
    "action": ("action", "actions"),
    "reward": ("reward", "rewards"),
    "terminated": ("terminated", "terminals", "terminations", "terminal"),
    "truncated": ("truncated", "timeouts", "truncations", "timeout"),
    "episode": ("episode", "episodes", "episode_id"),
}
DONE_NAMES = ("done", "dones")


@dataclass(frozen=True)
class LogColumns:
    """Names of columns. Those left out are looked for under their usual names."""

    state: Sequence[str] = ()
    next_state: Sequence[str] = ()
    action: str | None = None
    reward: str | None = None
    terminated: str | None = None
    truncated: str | None = None
    episode: str | None = None

    @property
    def expected(self) -> list[str]:
        """All the names worth looking for."""
        parts = [name for part in USUAL_NAMES for name in self._spellings(part)]
        return [*parts, *DONE_NAMES, *STATE_NAMES, *self.state, *self.next_state]

    @property
    def names(self) -> list[str]:
        parts = (getattr(self, part) for part in USUAL_NAMES)
        return [*self.state, *self.next_state, *filter(None, parts)]

    def found_in(self, table: Table) -> "LogColumns":
        """The same, with every column as the table spells it."""
        if table.find("action_1", "actions_1") and not table.find(*self._spellings("action")):
            raise InputError(f"{table.source}: an action must be one label, not a vector")
        parts = {
            part: table.require(*self._spellings(part), advice=f"Name another with --{part}.")
            if getattr(self, part) or part in ("action", "reward")
            else table.find(*self._spellings(part))
            for part in USUAL_NAMES
        }
        state = [name for given in self.state for name in _vector(table, given)]
        state = state or _usual_state(table, taken=list(parts.values()))
        if len(state) > MOST_COORDINATES:
            raise InputError(
                f"{table.source} has {len(state)} state coordinates; the limit is "
                f"{MOST_COORDINATES}. Choose some with --state."
            )
        found = LogColumns(state, self._next_state(table, state), **parts)
        table.refuse_shared(found.names)
        return found

    def _spellings(self, part: str) -> tuple[str, ...]:
        return (getattr(self, part),) if getattr(self, part) else USUAL_NAMES[part]

    def _next_state(self, table: Table, state: list[str]) -> list[str]:
        if not self.next_state:
            if not any(table.find(f"next_{name}") for name in state):
                return []
            return [table.require(f"next_{name}") for name in state]
        names = [name for given in self.next_state for name in _vector(table, given)]
        if len(names) != len(state):
            raise InputError(f"--next-state names {len(names)} columns for: {listed(state)}")
        return names


def _vector(table: Table, name: str) -> list[str]:
    """The column `name`, or else `name_0`, `name_1`, …"""
    return ([] if table.find(name) else _numbered(table, name)) or [table.require(name)]


def _numbered(table: Table, *stems: str) -> list[str]:
    pattern = re.compile(rf"({'|'.join(re.escape(name_key(stem)) for stem in stems)})(_?\d+)?")
    return [name for name in table.names if pattern.fullmatch(name_key(name))]


def _usual_state(table: Table, taken: list[str | None]) -> list[str]:
    partners = {
        table.require(key.removeprefix("next_"), advice=f"The column {name!r} needs it.")
        for name in table.names
        if (key := name_key(name)).startswith("next_")
    }
    state = [name for name in table.names if name in partners and name not in taken]
    if state := state or _numbered(table, *STATE_NAMES):
        return state
    raise InputError(
        f"{table.source} has no pair of columns such as x and next_x. Name the state's columns "
        f"with --state, from: {listed((n for n in table.names if n and n not in taken), 30)}"
    )
