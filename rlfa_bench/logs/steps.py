"""From the rows of a log to transitions."""

import re
from dataclasses import dataclass
from functools import partial
from typing import get_args

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.transitions import Transitions
from rlfa_bench.logs.buffers import lay_out_steps
from rlfa_bench.logs.columns import LogColumns
from rlfa_bench.logs.episodes import EpisodeBounds, find_episodes, refuse_other_endings
from rlfa_bench.logs.files import Source, read_table
from rlfa_bench.logs.resets import Autoreset, envs_taking_turns, find_autoreset
from rlfa_bench.logs.states import labels_of, points_of
from rlfa_bench.logs.table import Table, Wanted, listed, without_point_zero

MOST_ACTIONS = 200
_OF_EPISODES = re.compile(r"(?<![a-z])(ep(?![a-z])|episode|traj|rollout)", re.IGNORECASE)


@dataclass(frozen=True)
class Log:
    source: str
    coordinates: list[str]
    # By coordinate: None for numbers, or the labels that its codes 0, 1, 2, … stand for
    labels: list[list[str] | None]
    actions: list[str]  # the label of each of the data's actions 0, 1, 2, …
    data: Transitions
    states: Floats  # of every row, in the order of the file, whether or not it is a transition
    notes: list[str]  # all that was left out or assumed


def read_log(
    source: Source,
    columns: LogColumns | None = None,
    autoreset: Autoreset | None = None,
    bandit: bool = False,
) -> Log:
    """`autoreset` is found from the log unless given. In a `bandit` log no step has a future."""
    columns = columns or LogColumns()
    wanted = Wanted(columns.among, columns.labels, partial(lay_out_steps, columns))
    table = read_table(source, wanted)
    found = columns.found_in(table)
    action, reward = table.require(found.action or ""), table.require(found.reward or "")
    sides = [names for names in (found.state, found.next_state) if names]
    labels = [labels_of(table, names) for names in zip(*sides, strict=True)]
    states = points_of(table, found.state, labels)
    following = points_of(table, found.next_state, labels) if found.next_state else None
    # A row with neither action nor reward may hold the state in which an episode ends.
    final = np.zeros(len(table), bool)
    if following is None:
        final = table.blank(action) & table.blank(reward)
    rewards = np.zeros(len(table))
    rewards[~final if final.any() else slice(None)] = table.take(~final).numbers(reward)
    table.note_unused(found.names)

    if bandit and not (found.terminated or found.truncated):
        next_states, terminated, usable = states, np.ones(len(table), bool), ~final
    else:
        envs = 1 if following is None or found.env else envs_taking_turns(states, following)
        episodes = find_episodes(table, found, final, envs)
        refuse_other_endings(table, found, episodes)
        terminated = episodes.terminated
        resets, cut = _resets(table, episodes, states, following, rewards, final, autoreset)
        if following is None:
            successor = _successors(table, found, episodes, final, resets)
            terminated = terminated | (successor >= 0) & (terminated & final)[successor]
            following = np.where(successor[:, None] >= 0, states[successor], states)
            cut = successor < 0
        final, terminated = final | resets, terminated | bandit
        next_states, usable = following, ~final & (terminated | ~cut)
        _count_lost(table, found, rewards, usable, ~final & ~usable)

    codes, actions = _actions(table.take(~final), action)
    rows, kept = (slice(None),) * 2 if usable.all() else (usable, usable[~final])
    data = Transitions(
        *(states[rows], codes[kept], rewards[rows], next_states[rows]),
        terminated[rows],
        n_actions=len(actions),
    )
    return Log(table.source, list(found.state), labels, actions, data, states, table.notes)


def _actions(steps: Table, action: str) -> tuple[Ints, list[str]]:
    codes, labels = steps.labels(action)
    labels = list(map(without_point_zero, labels))
    if len(labels) > min(MOST_ACTIONS, max(20, len(steps) // 2)):
        raise InputError(
            f"{steps.source}, column {action!r} has {len(labels):,} different actions in "
            f"{len(steps):,} rows. Actions must be discrete and repeat; the limit is {MOST_ACTIONS}"
        )
    if len(rare := np.flatnonzero(np.bincount(codes) <= 2)):
        steps.notes.append(
            f"Actions taken only once or twice, perhaps misspelt: {listed(labels[a] for a in rare)}"
            f" (see {steps.place(int(np.isin(codes, rare).argmax()))})."
        )
    return codes, labels


def _resets(
    table: Table,
    episodes: EpisodeBounds,
    states: Floats,
    following: Floats | None,
    rewards: Floats,
    final: Bools,
    given: Autoreset | None,
) -> tuple[Bools, Bools]:
    """The rows that only reset an environment, and those whose next state a reset replaced."""
    after, ended = episodes.after, episodes.terminated | episodes.truncated
    if given:
        mode = checks.one_of("autoreset", given, get_args(Autoreset))
    else:
        # An ending that has a row for its last state needs no reset row.
        open_ended = ended & ~final & ~final[after] if final.any() else ended
        try:
            mode = find_autoreset(
                states, following, rewards, episodes.terminated, open_ended, after
            )
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from None
    resets, cut = np.zeros((2, len(table)), bool)
    if mode == "next-step":
        resets[after[ended & (after >= 0)]] = True
        resets &= ~ended & ~final & (bool(given) | (rewards == 0))
    elif mode == "same-step" and following is not None:
        cut = ended & ~episodes.terminated
    if resets.any():
        table.notes.append(
            f"{resets.sum():,} rows after an ending only reset a vector environment, and are not "
            f"learnt from; the first is {table.place(resets.argmax())}. If they are real steps, "
            "give --autoreset disabled."
        )
    if cut.any():
        table.notes.append(
            "The next state of each ending is already the next episode's first. If it is the real "
            "one, give --autoreset disabled."
        )
    return resets, cut


def _successors(
    table: Table, found: LogColumns, episodes: EpisodeBounds, final: Bools, resets: Bools
) -> Ints:
    """By row, the row that holds its next state, or −1."""
    after, ended = episodes.after, episodes.terminated | episodes.truncated
    goes_on = ~episodes.is_last & (final[after] | ~ended)
    joined = (after >= 0) & ~final & ~resets & (goes_on | resets[after])
    closes = np.zeros(len(table), bool)
    closes[after[joined & (ended | (ended | episodes.is_last | (after < 0))[after])]] = True
    table.refuse(final & ~closes, found.action or "", "stands for a missing value")

    table.notes.append("There are no next_ columns, so each next state is the next row's.")
    if not (found.episode or found.env or ended.any() or episodes.is_last.any()):
        unused = (name for name in table.names if name not in [*found.names, *found.ignore])
        if name := next(filter(_OF_EPISODES.search, unused), None):
            raise InputError(
                f"{table.source}: column {name!r} speaks of episodes, yet nothing marks them. Name "
                f"their column with --episode, or give --ignore {name} for one long trajectory"
            )
        table.notes.append("Nothing marks episodes, so the rows are taken as one trajectory.")
    if final.any():
        table.notes.append(f"{final.sum():,} rows hold only the last state of an episode.")
    return np.where(joined, after, -1)


def _count_lost(
    table: Table, found: LogColumns, rewards: Floats, usable: Bools, lost: Bools
) -> None:
    if not usable.any():
        raise InputError(f"{table.source}: no row is followed by another of the same episode")
    if not lost.any():
        return
    fact = (
        f"{lost.sum():,} of {len(table):,} rows end an episode without terminating, so they have "
        "no next state"
    )
    if _hold_the_reward(rewards[lost], rewards[usable]):
        marker = found.truncated or found.done or found.first or found.episode
        way = f"give --terminated {marker}" if marker else "add a column `terminated`"
        raise InputError(
            f"{table.source}: {fact}, yet they hold rewards that the other rows lack (see "
            f"{table.place(np.argmax(lost * np.abs(rewards - np.median(rewards[usable]))))}). "
            f"If no reward can follow them, {way}. If one can, log each episode's last state"
        )
    table.notes.append(
        f"{fact} and are not learnt from; the first is {table.place(lost.argmax())}."
    )


def _hold_the_reward(lost: Floats, kept: Floats) -> bool:
    beyond = np.count_nonzero((lost < kept.min()) | (lost > kept.max()))
    # Were the lost rows like the rest, about this is the chance that so many are the extremes.
    drawn = np.arange(beyond)
    chance = (beyond + 1) * np.prod((len(lost) - drawn) / (len(lost) + len(kept) - drawn))
    if beyond and (not np.ptp(kept) or chance < 1e-4):
        return True
    usual, share = np.median(kept), len(lost) / (len(lost) + len(kept))
    ours, theirs = np.abs(lost - usual).sum(), np.abs(kept - usual).sum()
    return bool(ours > max(0.5, 3 * share) * (ours + theirs))
