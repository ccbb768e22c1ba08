"""Output keeps its meaning in any encoding."""

import io
import sys

import pandas as pd
import pytest

import rlfa_bench as rb
from rlfa_bench.cli.main import main
from rlfa_bench.core.spelling import SPELL


@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        ("≤ −0.333 ± 0.1", "ascii", "<= -0.333 +/- 0.1"),
        ("≤ −0.333 ± 0.1", "cp1252", "<= -0.333 ± 0.1"),
        ("≤ −0.333 ± 0.1", "utf-8", "≤ −0.333 ± 0.1"),
        ("2×10⁻¹², s₁", "ascii", "2x10^-12, s_1"),
        ("2×10⁻¹² and T²", "cp1252", "2×10^-12 and T²"),
        ("1/(1−γ), Δ, λ, ½…", "ascii", "1/(1-gamma), Delta, lambda, 1/2..."),
        ("Csaba Szepesvári, 误差", "ascii", "Csaba Szepesvari, \\u8bef\\u5dee"),
    ],
)
def test_signs_are_spelt_only_where_the_encoding_lacks_them(text, encoding, expected):
    assert text.encode(encoding, SPELL).decode(encoding) == expected


def test_a_file_name_that_could_not_be_decoded_is_printed_as_it_is():
    name = "où".encode()
    assert name.decode("ascii", "surrogateescape").encode("ascii", SPELL) == name


def pipe(monkeypatch, name, encoding):
    monkeypatch.setattr(sys, name, stream := io.TextIOWrapper(io.BytesIO(), encoding))
    return lambda: stream.flush() or stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_results_print_in_columns_on_a_strict_stream(monkeypatch, encoding):
    rows = [(2**n, seed, (1 + seed / 9) * 2 ** (-n / 2)) for n in range(4, 12) for seed in range(6)]
    frame = pd.DataFrame(rows, columns=["size", "seed", "error"])
    results = rb.judge(frame, claims=[{"metric": "error", "exponent": -1 / 2}])
    printed = pipe(monkeypatch, "stdout", encoding)
    print(results)
    header, row = printed().splitlines()[1:3]
    assert row[header.index("slope") :].startswith("-0.500")
    assert row[header.index("theory") :].startswith("<= -0.500")
    assert row[header.index("verdict") :].startswith(results.verdicts.verdict[0])


def test_the_command_spells_on_both_streams(monkeypatch):
    printed, warned = pipe(monkeypatch, "stdout", "ascii"), pipe(monkeypatch, "stderr", "ascii")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("rlfa_bench.cli.main.collect_less", lambda: None)
    for words in (["--help"], ["--out", "out", "a.csv", "--bound", "−1"]):
        monkeypatch.setattr(sys, "argv", ["rlfa-bench", "rate", *words])
        with pytest.raises(SystemExit):
            main()
    assert "1 - D" in " ".join(printed().split())
    assert "'-1'" in warned()
