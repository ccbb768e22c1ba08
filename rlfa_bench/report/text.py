"""Users' text, written so that Markdown, LaTeX and spreadsheets take it as text."""

import re
import unicodedata

_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\n": " ",
    # pdfLaTeX does not know these by their Unicode characters.
    **{
        symbol: f"${command}$"
        for symbol, command in {
            **{"−": "-", "≤": r"\le", "≥": r"\ge", "√": r"\surd", "∞": r"\infty", "·": r"\cdot"},
            **{"≈": r"\approx", "‖": r"\|", "∝": r"\propto", "→": r"\to", "′": "'", "²": "^2"},
            **{"α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ε": r"\epsilon"},
            **{"θ": r"\theta", "λ": r"\lambda", "μ": r"\mu", "ν": r"\nu", "π": r"\pi"},
            **{"ρ": r"\rho", "σ": r"\sigma", "φ": r"\phi", "Δ": r"\Delta", "Π": r"\Pi"},
            **{"Λ": r"\Lambda", "Σ": r"\Sigma", "η": r"\eta", "τ": r"\tau", "κ": r"\kappa"},
        }.items()
    },
}


def wide_characters(text: str) -> int:
    """How many take two columns, as Chinese ones do."""
    return sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def latex(text: object) -> str:
    return str(text).translate(str.maketrans(_LATEX))


def markdown(text: object) -> str:
    line = " ".join(str(text).split())
    # An underscore inside a word, as in sup_error, is already plain.
    return re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)


def spreadsheet(text: object) -> str:
    """A leading apostrophe stops a cell from being run as a formula. Numbers stay numbers."""
    cell = str(text)
    is_number = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", cell)
    return f"'{cell}" if re.match(r"\s*[=+@-]|[\t\r]", cell) and not is_number else cell
