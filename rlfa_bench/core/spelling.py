"""Mathematical signs on a stream that cannot carry them: a pipe on Windows, or an ASCII locale."""

import codecs
import io
import re
import sys
import unicodedata
from itertools import groupby

SPELL = "rlfa_bench.spell"
SIGNS = {
    **{"−": "-", "–": "-", "±": "+/-", "·": "*", "×": "x", "√": "sqrt", "∞": "inf", "′": "'"},
    **{"≤": "<=", "≥": ">=", "≈": "~", "∝": "~", "←": "<-", "→": "->", "‖": "||", "⁄": "/"},
    **{"⌈": "ceil(", "⌉": ")", "∇": "grad ", "∂": "d", "λ": "lambda", "Λ": "Lambda"},
}
SCRIPTS = {"<super>": "^", "<sub>": "_"}


def spell_out_on_streams() -> None:
    """For good, so only in a process of our own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL)


def printable(text: str) -> str:
    """As the standard output can take it, whoever prints it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELL).decode(encoding, "surrogateescape")


def _spell(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    # An exponent is spelt whole, even if the encoding has some of its digits.
    script, run = next(groupby(error.object[error.start :], _script))
    text = "".join(run) if script else next(run)
    end = error.start + len(text)
    if re.match("[\udc80-\udcff]", text):  # a byte of a file's name that could not be decoded
        return text.encode("ascii", "surrogateescape"), end
    return script + "".join(map(_spelt, text)), end


def _script(sign: str) -> str:
    return SCRIPTS.get(unicodedata.decomposition(sign).partition(" ")[0], "")


def _spelt(sign: str) -> str:
    if sign in SIGNS:
        return SIGNS[sign]
    if (plain := unicodedata.normalize("NFKD", sign)) != sign:
        return "".join(_spelt(part) for part in plain if not unicodedata.combining(part))
    if greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(sign, "")):
        return greek[2].lower() if sign.islower() else greek[2].title()
    return sign.encode("ascii", "backslashreplace").decode()


codecs.register_error(SPELL, _spell)
