"""Names, numbers and labels as people and spreadsheets write them."""

import contextlib
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

_OTHER_MARK = {".": ",", ",": "."}
_COLOUR_CODE_OR_NUL = re.compile(r"\x1b\[[0-9;]*m|\x00")
_SHORT_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", re.ASCII)


class BadCell(Exception):
    """The position of a cell in its column, and what is wrong with it."""


def tidy(text: str) -> str:
    """What a reader sees of a name or a label."""
    visible = re.sub(r"[\x01-\x1f\x7f]", " ", _COLOUR_CODE_OR_NUL.sub("", text))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def label_key(label: str) -> str:
    return unicodedata.normalize("NFKC", tidy(label)).casefold().replace("−", "-")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`Next X`, `next-x` and `next_x` are one name."""
    return re.sub(r"(?<=\w)[ _-]+(?=\w)", "_", label_key(name).strip('"'))


def shortest_number(key: str) -> str | None:
    """1.0, +1 and 1e0 are all `1`. Not by way of float, which would merge long seeds."""
    if not _SHORT_NUMBER.fullmatch(key):
        return None
    digits = f"{Decimal(key):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def decimal_marks(cells: pa.Array) -> set[str]:
    """The marks that some number in `cells` can only be using for its decimals."""
    cells = _plain(cells)
    return {mark for mark in ".," if _uses(cells, mark)}


def parse_numbers(cells: pa.Array, marks_of_file: set[str]) -> pa.Array:
    """Whether 1,234 is a thousand or one is settled by its column, or else by the whole file."""
    with contextlib.suppress(pa.ArrowInvalid):
        if "," not in marks_of_file:
            return cells.cast(pa.float64())
        if marks_of_file == {","} and not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".").cast(pa.float64())
    cells = _plain(cells)
    uses = {mark: _uses(cells, mark) for mark in ".,"}
    mark = max(uses, key=lambda mark: uses[mark])
    if not uses[mark] and len(marks_of_file) == 1:
        (mark,) = marks_of_file
    elif not uses[mark]:
        either = _is_number(cells, "."), _is_number(cells, ",")
        marked = pc.match_substring_regex(cells, "[.,]" if marks_of_file else ",")
        if (at := pc.index(pc.and_(pc.and_(*either), marked), True).as_py()) >= 0:
            cell = cells[at].as_py()
            whole, decimal = re.sub("[.,]", "", cell), cell.replace(",", ".") + "0"
            raise BadCell(at, f"may mean {whole} or {decimal}: write it in one of these ways")
    if (at := pc.index(_is_number(cells, mark), False).as_py()) >= 0:
        if _is_number(cells[at : at + 1], _OTHER_MARK[mark])[0].as_py():
            raise BadCell(at, f"does not have the decimal mark {mark!r} of the other numbers")
        raise BadCell(at, "is not a finite number")
    digits = pc.replace_substring_regex(cells, rf"^\+|[ '{_OTHER_MARK[mark]}]", "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64())


def _plain(cells: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    return pc.utf8_trim_whitespace(cells)


def _uses(cells: pa.Array, mark: str) -> int:
    marked = cells.filter(pc.match_substring(cells, mark))
    only = pc.and_not(_is_number(marked, mark), _is_number(marked, _OTHER_MARK[mark]))
    return int(pc.sum(only).as_py() or 0)


def _is_number(cells: pa.Array, mark: str) -> pa.Array:
    whole = rf"(\d+|[1-9]\d{{0,2}}([ '{_OTHER_MARK[mark]}]\d{{3}})+)"
    pattern = rf"^[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"
    return pc.match_substring_regex(cells, pattern)
