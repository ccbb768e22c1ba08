"""Named columns from any kind of file. Whatever is wrong is reported by file, row and column."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rlfa_bench.core.arrays import Bools, Floats, Ints
from rlfa_bench.core.checks import LARGEST_VALUE, InputError, is_finite
from rlfa_bench.logs import spelling
from rlfa_bench.logs.spelling import BadCell, label_key, name_key, shortest_number, tidy

MOST_ROWS = 20_000_000
MOST_COLUMNS = 1000
_ROWS_THAT_SHOW_THE_DECIMAL_MARK = 500
_FLAGS = {
    **dict.fromkeys(["true", "1", "yes", "t", "y"], True),
    **dict.fromkeys(["false", "0", "no", "f", "n"], False),
}
_NO_VALUE = re.compile(r"|nan|na|-?inf|<na>|#?n/a|#[a-z/0]+[!?]")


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


@dataclass(frozen=True)
class Table:
    source: str
    data: pa.Table
    place: Callable[[int], str] = counted_from_zero  # where the user finds a row of `data`
    notes: list[str] = field(default_factory=list)  # all that was left out or merged
    marks_read: set[str] = field(default_factory=set)  # of text that is already numbers in `data`
    # Columns that came as the rows of one array, by the first one's position. They are empty in
    # `data`, since taking a state apart and joining it again would be most of the time.
    matrices: dict[int, NDArray[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self.data.num_rows)

    @cached_property
    def names(self) -> list[str]:
        return [tidy(name) for name in self.data.column_names]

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

    def refuse_shared(self, used: Sequence[str | None]) -> None:
        if twice := [name for name in used if name and used.count(name) > 1]:
            raise InputError(f"{self.source}: column {twice[0]!r} is named for two purposes")

    def note_unused(self, used: Sequence[str | None]) -> None:
        if unused := [name for name in self.names if name and name not in used]:
            self.notes.append(f"Columns not used: {listed(unused)}.")

    def take(self, rows: Bools) -> "Table":
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        return replace(
            self,
            data=self.data.take(kept),
            place=lambda at: self.place(int(kept[at])),
            matrices={first: matrix[kept] for first, matrix in self.matrices.items()},
        )

    def error(self, row: int, name: str, problem: str) -> InputError:
        value = self._column(name)[int(row)].as_py()
        shown = "" if value is None else str(value).strip()
        what = f"{listed([shown])!r} {problem}" if shown else "the cell is empty"
        return InputError(f"{self.source}, {self.place(int(row))}, column {name!r}: {what}")

    def refuse(self, wrong: Bools, name: str, problem: str) -> None:
        if wrong.any():
            raise self.error(int(wrong.argmax()), name, problem)

    def blank(self, name: str) -> Bools:
        cells = self._cells(name)
        if is_text(cells):
            return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))
        return np.asarray(cells.is_null(nan_is_null=True))

    def numbers(self, name: str) -> Floats:
        if (coded := self._coded(name)) and is_text(coded[1]):
            # Plain whole numbers mean the same under any decimal mark, so each is read once.
            with contextlib.suppress(pa.ArrowInvalid):
                if pc.all(pc.ascii_is_decimal(coded[1])).as_py():
                    return np.asarray(coded[1].cast(pa.int64()), np.float64)[coded[0]]
        cells = self._cells(name)
        try:
            if is_text(cells):
                cells = spelling.parse_numbers(cells, self._decimal_marks)
            values: Floats = np.asarray(cells.cast(pa.float64(), safe=False))
        except BadCell as bad:
            if label_key(cells[bad.args[0]].as_py()) in ("true", "false"):
                with contextlib.suppress(InputError):
                    return self.flags(name).astype(np.float64)
            raise self.error(bad.args[0], name, bad.args[1]) from None
        except pa.ArrowException:
            raise self.error(0, name, "is not a number") from None
        if not is_finite(values):
            self.refuse(~np.isfinite(values), name, "is not a finite number")
            self.refuse(np.abs(values) >= LARGEST_VALUE, name, f"is not under {LARGEST_VALUE:g}")
        return values

    def points(self, names: Sequence[str]) -> Floats:
        first = self.names.index(names[0])
        matrix = self.matrices.get(first)
        if matrix is not None and self.names[first : first + matrix.shape[1]] == list(names):
            whole: Floats = np.require(matrix, np.float64, ["C", "W"])
            if is_finite(matrix):  # or else the columns will say where it is not
                return whole
        return np.column_stack([self.numbers(name) for name in names])

    def flags(self, name: str | None) -> Bools:
        """All false without a column."""
        if name is None:
            return np.zeros(len(self), bool)
        if (cells := self._column(name)).type == pa.bool_() and not cells.null_count:
            return np.asarray(cells)
        codes, spellings = self._distinct(name)
        keys = [self._number(text) or label_key(text) for text in spellings]
        known = np.array([key in _FLAGS for key in keys], bool)
        if not known.all():
            self.refuse(~known[codes], name, "is not one of true, false, 1 and 0")
        return np.array([_FLAGS[key] for key in keys], bool)[codes]

    def labels(self, name: str) -> tuple[Ints, list[str]]:
        """Each row's place among the sorted labels. Spellings of one label take the commonest."""
        codes, spellings = self._distinct(name)
        with contextlib.suppress(pa.ArrowInvalid):
            whole, rank = np.unique(pa.array(spellings).cast(pa.int64()), return_inverse=True)
            if len(whole) == len(spellings):
                return rank[codes], [spellings[at] for at in rank.argsort().tolist()]
        keys = [label_key(text) for text in spellings]
        missing = np.array([bool(_NO_VALUE.fullmatch(key)) for key in keys])
        if missing.any():
            self.refuse(missing[codes], name, "stands for a missing value")
        numbers = [self._number(text) for text in spellings]
        keys = [number or key for number, key in zip(numbers, keys, strict=True)]
        variants: dict[str, dict[str, None]] = defaultdict(dict)
        for at in np.argsort(-np.bincount(codes), kind="stable"):
            text = tidy(spellings[at])
            # A code such as 007 keeps its zeros.
            variants[keys[at]][text if text.isdecimal() else numbers[at] or text] = None
        if merged := [" = ".join(same) for same in variants.values() if len(same) > 1]:
            self.notes.append(f"Taken as one label in column {name}: {listed(merged)}.")
        ordered = sorted(variants, key=float if all(numbers) else str)
        places = {key: at for at, key in enumerate(ordered)}
        labels = [next(iter(variants[key])) for key in ordered]
        return np.array([places[key] for key in keys])[codes], labels

    def _column(self, name: str) -> pa.ChunkedArray:
        position = self.names.index(name)
        for first, matrix in self.matrices.items():
            if first <= position < first + matrix.shape[1]:
                return pa.chunked_array([matrix[:, position - first]])
        return self.data.column(position)

    def _cells(self, name: str) -> pa.ChunkedArray:
        cells = _decoded(self._column(name))
        return cells.fill_null("") if is_text(cells) and cells.null_count else cells

    def _coded(self, name: str) -> tuple[Ints, pa.Array] | None:
        """Codes and their values, if the column is stored so and uses each of them."""
        cells = self._column(name)
        if not pa.types.is_dictionary(cells.type) or cells.null_count:
            return None
        whole = cells.combine_chunks()
        codes, used = np.asarray(whole.indices, np.int64), np.zeros(len(whole.dictionary), bool)
        used[codes] = True
        return (codes, whole.dictionary) if used.all() and not whole.dictionary.null_count else None

    def _distinct(self, name: str) -> tuple[Ints, list[str]]:
        try:
            if not (coded := self._coded(name)):
                whole = self._cells(name).dictionary_encode("encode").combine_chunks()
                coded = np.asarray(whole.indices, np.int64), whole.dictionary
            return coded[0], coded[1].cast(pa.string()).fill_null("").to_pylist()
        except pa.ArrowException:
            raise self.error(0, name, "is neither text nor a number") from None

    def _number(self, text: str) -> str | None:
        key = label_key(text)
        if "," in key and self._decimal_marks == {","}:
            key = key.replace(",", ".")
        return shortest_number(key)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key = defaultdict(list)
        for name in self.names:
            by_key[name_key(name)].append(name)
        return by_key

    @cached_property
    def _decimal_marks(self) -> set[str]:
        head = self.data.slice(0, _ROWS_THAT_SHOW_THE_DECIMAL_MARK)
        texts = [cells.cast(pa.string()) for cells in map(_decoded, head.columns) if is_text(cells)]
        parts = [part for cells in texts for part in cells.chunks]
        joined = pa.chunked_array(parts, pa.string()).combine_chunks()
        return self.marks_read | spelling.decimal_marks(joined)


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def is_text(cells: pa.ChunkedArray | pa.Field) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))
