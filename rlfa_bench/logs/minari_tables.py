"""A Minari dataset on this machine, as a table with one step a row. Nothing is downloaded."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rlfa_bench.core.checks import InputError
from rlfa_bench.logs.array_tables import Column, table_of
from rlfa_bench.logs.table import Table, check_size

STEP_KEYS = ("actions", "rewards", "terminations", "truncations")


def minari_folder(path: Path) -> Path | None:
    """The data of the dataset that `path` names, by its folder or by its id in Minari's store."""
    store = Path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).expanduser()
    root = path if path.exists() else store / path
    return next((at for at in (root / "data", root) if (at / "metadata.json").is_file()), None)


def read_minari(source: str, folder: Path) -> Table:
    try:
        episodes = _episodes(source, folder)
    except ImportError:
        raise InputError(f"to read {source}, run: pip install 'minari[hdf5]'") from None
    except (ValueError, KeyError, AssertionError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{source} is not a Minari dataset that can be read: {error}") from None
    if not episodes:
        raise InputError(f"{source} has no episodes")
    lengths = np.array([len(episode["rewards"]) for episode in episodes])
    starts = np.cumsum(lengths) - lengths
    columns: list[Column] = []
    for name in episodes[0]:
        array = np.concatenate([episode[name] for episode in episodes])
        if len(array) != lengths.sum():
            raise InputError(
                f"{source}: {name} has {len(array):,} rows for {lengths.sum():,} steps"
            )
        columns.append((name, array))
    columns.append(("episode", pa.array(np.repeat(np.arange(len(episodes)), lengths))))

    def place(row: int) -> str:
        episode = int(np.searchsorted(starts, row, "right")) - 1
        return f"episode {episode}, step {row - starts[episode]}"

    return table_of(source, columns, place)


def _episodes(source: str, folder: Path) -> list[dict[str, Any]]:
    from gymnasium import spaces
    from minari.dataset.minari_storage import MinariStorage

    metadata = json.loads((folder / "metadata.json").read_bytes())
    # Without these, Minari would import and run the environment that the file names.
    if not {"observation_space", "action_space"} <= metadata.keys():
        raise InputError(f"{source} does not state its observation_space and action_space")
    storage = MinariStorage.read(folder)
    space, actions = storage.observation_space, storage.action_space
    if not isinstance(actions, spaces.Discrete | spaces.Text):
        raise InputError(f"{source}: actions must be discrete, but are {actions}")
    is_box = isinstance(space, spaces.Box)
    check_size(source, storage.total_steps, spaces.flatdim(space) if is_box else 1)
    numbers = range(storage.total_episodes)
    is_flat = len(space.shape) <= 1 if is_box else isinstance(space, spaces.Discrete)
    plain = is_flat and storage.FORMAT == "hdf5" and isinstance(actions, spaces.Discrete)
    episodes = []
    for stored in _plain_episodes(folder, numbers) if plain else storage.get_episodes(numbers):
        episode = {key: stored[key] for key in STEP_KEYS}
        for name, states in _leaves("observations", stored["observations"]):
            check_size(source, columns=states[0].size)
            episode |= {name: states[:-1], f"next_{name}": states[1:]}
        episodes.append(episode)
    return episodes


def _plain_episodes(folder: Path, numbers: range) -> Iterator[dict[str, Any]]:
    """Arrays that need no decoding, without the infos and wrappers that take most of the time."""
    import h5py

    with h5py.File(folder / "main_data.hdf5") as file:
        for number in numbers:
            group, episode = h5py.h5g.open(file.id, b"episode_%d" % number), {}
            for key in ("observations", *STEP_KEYS):
                stored = h5py.h5d.open(group, key.encode())
                episode[key] = np.empty(stored.shape, np.int64 if key == "actions" else np.float64)
                stored.read(h5py.h5s.ALL, h5py.h5s.ALL, episode[key])
            yield episode


def _leaves(name: str, observations: Any) -> Iterator[Column]:
    if isinstance(observations, tuple):
        observations = dict(enumerate(observations))
    if isinstance(observations, dict):
        for key in sorted(observations):
            yield from _leaves(f"{name}_{key}", observations[key])
    else:
        yield name, np.asarray(observations)
