"""Named columns from any source. Whatever is wrong is reported by file, row and column."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import LARGEST_VALUE, InputError, is_finite
from rlfa_bench.logs.spelling import decimal_mark, label_key, name_key, parse_number, tidy

MOST_ROWS = 20_000_000
MOST_COLUMNS = 1000
ROWS_SAMPLED = 500
NO_VALUE = re.compile(r"|nan|na|-?inf|<na>|#?n/a|#[a-z/0]+[!?]")
_FLAGS = {
    **dict.fromkeys(["true", "1", "yes", "t", "y"], True),
    **dict.fromkeys(["false", "0", "no", "f", "n"], False),
}
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Wanted:
    """What a reader needs to know about the table that its caller looks for."""

    among: Callable[[list[str]], Collection[str]]  # of these names, those that may be used
    labels: Collection[str] = ()  # the columns whose text is kept as it is written
    # Makes arrays from a file equally long, and may add to the notes.
    lay_out: Callable[[Arrays, list[str]], Arrays] = lambda arrays, notes: arrays

    def is_label(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.labels)


def check_limit(source: str, what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"{source} has {count:,} {what}; the limit is {most:,}")


def check_size(source: str, rows: int = 0, columns: int = 0) -> None:
    check_limit(source, "rows", rows, MOST_ROWS)
    check_limit(source, "columns", columns, MOST_COLUMNS)


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [name if len(name) <= 40 else name[:39] + "…" for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))


def counted_from_zero(row: int) -> str:
    return f"row {row} (counting from 0)"


def without_point_zero(label: str) -> str:
    """pandas and NumPy write whole numbers as 1.0 once a column has a gap or is of floats."""
    return label[:-2] if re.fullmatch(r"-?\d+[.,]0", label) else label


@dataclass(frozen=True)
class _Taken:
    """Some rows of each column, copied when it is asked for: a wide table is taken from often."""

    columns: list[pd.Series] | _Taken
    rows: Ints

    def __getitem__(self, at: int) -> pd.Series:
        return self.columns[at].take(self.rows)


@dataclass(frozen=True)
class Table:
    source: str
    names: list[str]
    columns: list[pd.Series] | _Taken
    index: pd.Index  # of the rows in the source
    locate: Callable[[int], str] = counted_from_zero  # where the user finds an entry of `index`
    notes: list[str] = field(default_factory=list)  # all that was left out or merged
    mark: str | None = "."  # for decimals, where the file shows it
    # The arrays that columns are views of, since joining columns again would be the slowest step
    matrices: dict[tuple[str, ...], NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, names: list[str], frame: pd.DataFrame) -> Table:
        return cls(source, names, [cells for _, cells in frame.items()], pd.RangeIndex(len(frame)))

    def __len__(self) -> int:
        return len(self.index)

    def place(self, row: Any) -> str:
        return self.locate(int(self.index[row]))

    def cells(self, name: str) -> pd.Series:
        return self.columns[self.names.index(name)]

    def find(self, *spellings: str) -> str | None:
        """The column with the first of these names that there is, in any letter case."""
        for wanted in spellings:
            found = self._by_key.get(name_key(wanted), [])
            if len(found) > 1 and found.count(wanted) != 1:
                raise InputError(f"{self.source} has {len(found)} columns named {wanted!r}")
            if found:
                return wanted if wanted in found else found[0]
        return None

    def require(self, *spellings: str, advice: str = "") -> str:
        if (name := self.find(*spellings)) is None:
            raise InputError(
                f"{self.source} has no column {spellings[0]!r}; its columns are: "
                f"{listed(filter(None, self.names), 30)}. {advice}".rstrip()
            )
        return name

    def numbered(self, *stems: str) -> list[str]:
        """The columns `x`, `x_0`, `x1`, … for each stem `x`."""
        pattern = rf"({'|'.join(re.escape(name_key(stem)) for stem in stems)})(_?\d+)?"
        return [name for name in self.names if re.fullmatch(pattern, name_key(name))]

    def refuse_shared(self, used: Sequence[str | None]) -> None:
        if twice := [name for name in used if name and used.count(name) > 1]:
            raise InputError(f"{self.source}: column {twice[0]!r} is named for two purposes")

    def note_unused(self, used: Collection[str | None]) -> None:
        if unused := [name for name in self.names if name and name not in used]:
            self.notes.append(f"Columns not used: {listed(unused)}.")

    def take(self, rows: Bools) -> Table:
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        return replace(
            self, columns=_Taken(self.columns, kept), index=self.index[kept], matrices={}
        )

    def error(self, row: Any, name: str, problem: str) -> InputError:
        cell = self.cells(name).iloc[row]
        shown = "" if pd.isna(cell) is True else str(cell).strip()
        what = f"{listed([shown])!r} {problem}" if shown else "the cell is empty"
        return InputError(f"{self.source}, {self.place(row)}, column {name!r}: {what}")

    def refuse(self, wrong: Bools, name: str, problem: str) -> None:
        if wrong.any():
            raise self.error(wrong.argmax(), name, problem)

    def blank(self, name: str) -> Bools:
        return self.cells(name).isna().to_numpy()

    def floats(self, name: str) -> Floats:
        """With NaN for empty cells, and with infinities."""
        cells = self.cells(name)
        if cells.dtype.kind in "biuf":
            return cells.to_numpy(np.float64, na_value=np.nan)
        if cells.dtype.kind in "cmM":
            raise self.error(0, name, "is not a number")
        head = [cell for cell in cells.dropna().iloc[:ROWS_SAMPLED] if isinstance(cell, str)]
        if {"true", "false"} & set(map(label_key, head)):
            with contextlib.suppress(InputError):
                return self.flags(name).astype(np.float64)
        mark = decimal_mark(head) or self.mark
        values = np.full(len(self), np.nan)
        if mark in (".", None):
            values[:] = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        odd = np.isnan(values) & ~self.blank(name)
        codes, distinct = self.take(odd).distinct(name)
        parsed = np.empty(len(distinct))
        for code, cell in enumerate(distinct):
            try:
                parsed[code] = parse_number(cell, mark) if isinstance(cell, str) else float(cell)
            except (TypeError, ValueError) as problem:
                row = np.flatnonzero(odd)[np.argmax(codes == code)]
                is_ours = isinstance(cell, str)
                raise self.error(row, name, str(problem) if is_ours else "is no number") from None
        values[odd] = parsed[codes]
        return values

    def numbers(self, name: str) -> Floats:
        if not is_finite(values := self.floats(name)):
            self.refuse(~np.isfinite(values), name, "is not a finite number")
            self.refuse(np.abs(values) >= LARGEST_VALUE, name, f"is not under {LARGEST_VALUE:g}")
        return values

    def points(self, names: Sequence[str]) -> Floats:
        matrix = self.matrices.get(tuple(names))
        if matrix is not None and is_finite(matrix):  # or else the columns say where it is not
            return np.require(matrix, np.float64, ["C", "W"])
        return np.column_stack([self.numbers(name) for name in names])

    def flags(self, name: str) -> Bools:
        if (cells := self.cells(name)).dtype == bool:
            return cells.to_numpy(copy=True)
        codes, distinct = self.distinct(name)
        keys = [label_key(str(cell)) for cell in distinct]
        keys = [re.sub(r"^([01])[.,]0*(e\+?0+)?$", r"\1", key) for key in keys]
        known = np.array([key in _FLAGS for key in keys] + [False])
        self.refuse(~known[codes], name, "is not one of true, false, 1 and 0")
        return np.array([_FLAGS[key] for key in keys], bool)[codes]

    def labels(self, name: str) -> tuple[Ints, list[str]]:
        """Each row's place among the sorted labels. Spellings of one label take the commonest."""
        codes, distinct = self.distinct(name)
        texts = list(map(str, distinct))
        self.refuse(codes < 0, name, "is empty")
        if all(map(str.isdecimal, texts)):  # many seeds or episodes, with nothing to tidy
            keys = labels = texts
        else:
            keys = [without_point_zero(label_key(text)) for text in texts]
            if any(missing := [bool(NO_VALUE.fullmatch(key)) for key in keys]):
                self.refuse(np.array(missing)[codes], name, "stands for a missing value")
            spellings: dict[str, dict[str, None]] = defaultdict(dict)
            uses = np.bincount(codes) if len(set(keys)) < len(keys) else np.ones(len(keys))
            for at in np.argsort(-uses, kind="stable"):
                spellings[keys[at]][tidy(texts[at])] = None
            if merged := [" = ".join(same) for same in spellings.values() if len(same) > 1]:
                self.notes.append(f"Taken as one label in column {name}: {listed(merged)}.")
            labels = [next(iter(spellings[key])) for key in keys]
        by_key = dict(zip(keys, labels, strict=True))
        ordered = sorted(by_key)
        with contextlib.suppress(ValueError):
            ordered = sorted(ordered, key=float)
        places = {key: at for at, key in enumerate(ordered)}
        return np.take([places[key] for key in keys], codes), [by_key[key] for key in ordered]

    def distinct(self, name: str) -> tuple[Ints, NDArray[Any]]:
        """The values as they first come, and each row's place among them, or −1 if it is empty."""
        cells = self.cells(name)
        if isinstance(cells.dtype, pd.CategoricalDtype):  # which our readers have coded already
            codes, known = cells.cat.codes.to_numpy(), cells.cat.categories
            if np.array_equal(pd.unique(codes), np.arange(len(known))):
                return codes.astype(np.int64), np.asarray(known)
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError, NotImplementedError:
            raise self.error(0, name, "is neither text nor a number") from None
        return codes, np.asarray(distinct)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key = defaultdict(list)
        for name in self.names:
            by_key[name_key(name)].append(name)
        return by_key
