"""Files as users bring them, and the command line in this process."""

import csv
import html
import re

import numpy as np
import pandas as pd

from rlfa_bench.cli.main import main

ACTIONS = np.array(["left", "right", "wait"])
# What HTML, Markdown, LaTeX, mathtext and spreadsheets would each act on
MARKUP = ["<script>alert(1)</script>", "=1+1", r"$\bad{$ 50% a_b", '@x, "y" | [z](u)', "_hidden"]


def log_frame(rows=60, seed=0, length=10):
    """Episodes of `length` steps, which end by termination and by truncation in turn."""
    rng, at = np.random.default_rng(seed), np.arange(rows)
    episode, last = at // length, at % length == length - 1
    path = (rng.random((rows + episode[-1] + 1, 2)) * [2000, 2] - [0, 1]).round(4)
    here, there = path[at + episode], path[at + episode + 1]
    return pd.DataFrame(
        {
            **{"episode": episode, "x": here[:, 0], "y": here[:, 1]},
            "action": ACTIONS[rng.integers(0, 3, rows)],
            "reward": (here[:, 0] / 2000 + here[:, 1] ** 2 + rng.normal(0, 0.2, rows)).round(4),
            **{"next_x": there[:, 0], "next_y": there[:, 1]},
            **{"terminated": last & (episode % 2 == 0), "truncated": last & (episode % 2 == 1)},
        }
    )


def error_frame(slopes=(("good", -0.5), ("poor", -0.1)), seeds=5):
    rng = np.random.default_rng(0)
    rows = [
        (algo, seed, size, round(size**slope * rng.lognormal(0, 0.03), 6))
        for algo, slope in slopes
        for seed in range(seeds)
        for size in (100, 400, 1600, 6400, 25600)
    ]
    return pd.DataFrame(rows, columns=["algo", "seed", "size", "error"])


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def _spelled(frame, true, false):
    return re.sub("True|False", lambda word: true if word[0] == "True" else false, as_csv(frame))


def _between_rows(text, filler):
    lines = text.splitlines()
    return "\n".join([*lines[:3], filler, *lines[3:], filler, filler, ""])


def _all_at_once(frame):
    table = as_csv(frame.rename(columns=str.upper), index=True, sep=";", decimal=",")
    text = "\ufeffExport, March\n\n" + _between_rows(
        table.replace(";", " ; "), ";" * frame.shape[1]
    )
    return text.replace("\n", "\r\n")


MESSY = {
    "semicolons": lambda frame: as_csv(frame, sep=";"),
    "decimal commas": lambda frame: as_csv(frame, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: as_csv(frame, decimal=","),
    "tabs": lambda frame: as_csv(frame, sep="\t"),
    "byte-order mark": lambda frame: "\ufeff" + as_csv(frame),
    "capitals": lambda frame: as_csv(frame.rename(columns=str.upper)),
    "words": lambda frame: as_csv(frame.rename(columns=lambda n: n.replace("_", " ").title())),
    "spaces": lambda frame: as_csv(frame).replace(",", " , "),
    "all quoted": lambda frame: as_csv(frame, quoting=csv.QUOTE_ALL),
    "empty lines": lambda frame: _between_rows(as_csv(frame), ""),
    "lines of spaces": lambda frame: _between_rows(as_csv(frame), "  "),
    "empty cells": lambda frame: _between_rows(as_csv(frame), "," * (frame.shape[1] - 1)),
    "title": lambda frame: "Trial 3, reward and error\n\n" + as_csv(frame),
    "padded title": lambda frame: "Trial 3" + "," * (frame.shape[1] - 1) + "\n" + as_csv(frame),
    "index": lambda frame: as_csv(frame, index=True),
    "named index": lambda frame: as_csv(frame, index=True, index_label="Unnamed: 0"),
    "comment column": lambda frame: as_csv(frame.assign(comment="one, two\nthree")),
    "TRUE": lambda frame: _spelled(frame, "TRUE", "false"),
    "1": lambda frame: _spelled(frame, "1", "0"),
    "1.0": lambda frame: _spelled(frame, "1.0", "0.0"),
    "Windows line ends": lambda frame: as_csv(frame, lineterminator="\r\n"),
    "minus sign": lambda frame: as_csv(frame).replace("-", "−"),
    "all at once": _all_at_once,
}


def saved(path, content):
    path.write_bytes((content if isinstance(content, str) else as_csv(content)).encode())
    return path


def command(*words):
    return main(list(map(str, words)))


def assert_labels_are_text(folder, table):
    page = (folder / "report.html").read_text()
    assert not re.search("<(script|b)>", page)
    assert all(label in html.unescape(page) for label in MARKUP)
    assert not re.search(r"(?<!\\)(<script|\[z\]|\$)", (folder / "report.md").read_text())
    with (folder / table).open(newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
