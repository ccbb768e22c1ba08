"""Which column of a log plays which part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.spelling import name_key
from rlfa_bench.logs.table import Table, listed

MOST_COORDINATES = 200
STATE_NAMES = ("state", "states", "observation", "observations", "obs")
# Ours first, then those of D4RL, Minari, RLlib, Stable-Baselines3, d3rlpy and Tianshou
USUAL_NAMES = {
    "action": ("action", "actions", "act"),
    "reward": ("reward", "rewards", "rew"),
    "terminated": ("terminated", "terminals", "terminations", "terminal", "terminateds"),
    "truncated": (
        *("truncated", "timeouts", "truncations", "timeout", "truncateds"),
        "TimeLimit.truncated",
    ),
    "done": ("done", "dones", "episode_terminals"),
    "first": ("episode_start", "episode_starts", "is_first"),
    "episode": ("episode", "episodes", "episode_id", "eps_id"),
    "env": ("env", "env_id", "env_index"),
}
STEP_COUNTERS = ("t", "step", "timestep", "time_step", "episode_step")
_USUAL_STEMS = {*map(name_key, chain(STATE_NAMES, STEP_COUNTERS, *USUAL_NAMES.values()))}
_NEXT = re.compile(r"^next_|(?<=^obs)_next(?=_|$)|^new_(?=obs(_|$))")
# Some words mean an ending wherever they stand. Others do so only among their like: `is_last`
# is an ending, and `last_action` is not.
_ENDING = re.compile(r"\b(dones?|termin[a-z]+|trunc[a-z]*|time ?(outs?|limit)|absorbing)\b")
_MAYBE_ENDING = re.compile(
    r"\b(term|end(s|ed)?|last|first|(re)?start(s|ed)?|resets?|finish(ed)?|final|(game)?over|masks?"
    r"|discounts?|cont(inue[sd]?)?|dead|alive|boundary|step type|new (ep|episode))\b"
)
_FILLER = re.compile(r"\b(is|was|has|not|of|next|eps?|episodes?|step|game|flags?|infos?|reason)\b")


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
    first: str | None = None  # true on an episode's first step
    env: str | None = None  # tells apart the environments that ran side by side
    done: str | None = None  # true on an episode's last step, however it ended
    ignore: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        parts = (getattr(self, part) for part in USUAL_NAMES)
        return [*self.state, *self.next_state, *filter(None, parts)]

    @property
    def labels(self) -> list[str]:
        return [name for part in ("action", "episode", "env") for name in self._spellings(part)]

    def among(self, names: list[str]) -> set[str]:
        """Those of a file's names that are worth reading."""
        pairs = {name: present for name in names if (present := _present(name))}
        stems = _USUAL_STEMS | {*map(stem_of, [*self.names, *pairs.values()])}
        return {n for n in names if n in pairs or stem_of(n) in stems or looks_like_an_ending(n)}

    def found_in(self, table: Table) -> LogColumns:
        """The same, with every column as the table spells it."""
        if table.find("action_1", "actions_1", "act_1") and not table.find(
            *self._spellings("action")
        ):
            raise InputError(f"{table.source}: an action must be one label, not a vector")
        parts: dict[str, str | None] = {
            part: table.require(*self._spellings(part), advice=f"Name another with --{part}.")
            for part in USUAL_NAMES
            if getattr(self, part) or part in ("action", "reward")
        }
        ignored = [name for given in self.ignore for name in _vector(table, given)]
        state = [name for given in self.state for name in _vector(table, given)]
        taken = [*parts.values(), *ignored, *state]
        for part, spellings in USUAL_NAMES.items():
            # `--terminated episode` says how episodes end, and the column still marks them.
            also = (parts.get("terminated"), parts.get("truncated"))
            free = also if part in ("first", "episode") else ()
            usual = (n for n in map(table.find, spellings) if n and (n in free or n not in taken))
            parts.setdefault(part, next(usual, None))
        if not self.env and table.find(f"next_{parts['env']}"):
            parts["env"] = None
        if not parts["first"] and parts["done"] and table.find(f"next_{parts['done']}"):
            parts["first"], parts["done"] = parts["done"], None  # said of the step before
            if (later := table.find(f"next_{parts['first']}")) not in taken:
                parts["done"] = later
        state = state or _usual_state(table, [*parts.values(), *ignored])
        if len(state) > MOST_COORDINATES:
            raise InputError(
                f"{table.source} has {len(state)} state coordinates; the limit is "
                f"{MOST_COORDINATES}. Choose some with --state."
            )
        found = LogColumns(state, self._next_state(table, state), **parts, ignore=ignored)
        table.refuse_shared(replace(found, first=None, episode=None).names)
        table.refuse_shared(replace(found, terminated=None, truncated=None).names)
        return found

    def _spellings(self, part: str) -> tuple[str, ...]:
        return (getattr(self, part),) if getattr(self, part) else USUAL_NAMES[part]

    def _next_state(self, table: Table, state: list[str]) -> list[str]:
        if not self.next_state:
            later = {_present(name): name for name in table.names}
            if not any(name_key(name) in later for name in state):
                return []
            return [
                table.find(f"next_{name}")
                or table.require(later.get(name_key(name), f"next_{name}"))
                for name in state
            ]
        names = [name for given in self.next_state for name in _vector(table, given)]
        if len(names) != len(state):
            raise InputError(f"--next-state names {len(names)} columns for: {listed(state)}")
        return names


def looks_like_an_ending(name: str) -> bool:
    words = re.sub(r"[\W_]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).lower()
    if _ENDING.search(words):
        return "obs" not in words
    rest, count = _MAYBE_ENDING.subn("", words)
    return count > 0 and not _FILLER.sub("", rest).strip()


def stem_of(name: str) -> str:
    return name_key(name).rstrip("0123456789").removesuffix("_")


def _present(name: str) -> str | None:
    """The `x` of `next_x`, of Tianshou's `obs_next` and of RLlib's `new_obs`."""
    present, count = _NEXT.subn("", name_key(name), count=1)
    return present if count else None


def _vector(table: Table, name: str) -> list[str]:
    """The column `name`, or else `name_0`, `name_1`, …"""
    return ([] if table.find(name) else table.numbered(name)) or [table.require(name)]


def _usual_state(table: Table, taken: list[str | None]) -> list[str]:
    partners = {
        table.require(present, advice=f"The column {name!r} needs it.")
        for name in table.names
        if (present := _present(name)) and name not in taken
    }
    state = [name for name in table.names if name in partners and name not in taken]
    if state := state or [name for name in table.numbered(*STATE_NAMES) if name not in taken]:
        return state
    raise InputError(
        f"{table.source} has no pair of columns such as x and next_x. Name the state's columns "
        f"with --state, from: {listed((n for n in table.names if n and n not in taken), 30)}"
    )
