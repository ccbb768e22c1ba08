"""Judging a rate on the envelope of a family, and whether the family reaches far enough."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlfa_bench.analysis.curves import Curve, curves_of
from rlfa_bench.analysis.envelopes import envelope, families_of, in_sample
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.hardest import levels
from rlfa_bench.analysis.rate_checks import judge_rate
from rlfa_bench.analysis.results import CellResults, Family, describe
from rlfa_bench.analysis.samples_needed import needed_curves
from rlfa_bench.analysis.study import RateCheck, Role
from rlfa_bench.analysis.verdicts import BROKEN, KEPT, weaker
from rlfa_bench.core.contracts import TRUTH_SHARE

# How often a family that has levelled off at its edge is taken to be getting worse there
EDGE_MISS = 0.01


def envelope_curves(check: RateCheck, cells: Sequence[CellResults]) -> Iterator[Curve]:
    families = list(families_of(check, cells))
    cut = needed_curves if check.epsilon else curves_of
    for metric in check.metric:
        one = check.model_copy(update={"metric": [metric]})
        envelopes = [envelope(one, metric, members) for members in families]
        plain = [in_sample(cell) for cell in envelopes]
        for curve, other in zip(cut(one, envelopes), cut(one, plain), strict=True):
            yield replace(curve, in_sample=other)


def judge_worst_case(check: RateCheck, role: Role, curve: Curve) -> Finding:
    finding = judge_rate(check, role, curve)
    places = curve.places_in_families()
    finding.details |= {
        "worst_over": check.worst_over,
        "worst": [
            {"x": float(x), "settings": family.settings_of(member), "command": member.command}
            for x, (family, at) in zip(curve.x, places, strict=True)
            for member in [family.members[family.worst[at]]]
        ],
    }
    if finding.verdict == "diverged":
        return finding
    assert finding.fitted is not None and curve.in_sample
    _judge_both_ways(finding, judge_rate(check, role, curve.in_sample))
    if not check.predicts:
        return finding
    edges: dict[str, list[float]] = {}
    miss = EDGE_MISS / max(1, int(finding.fitted.sum()))
    for x, (family, at), is_fitted in zip(curve.x, places, finding.fitted, strict=True):
        for edge in _open_edges(check, family, at, miss) if is_fitted else ():
            edges.setdefault(edge, []).append(x)
    if edges:
        finding.flags["family_edge"] = _edge_sentence(edges, curve)
        if finding.verdict in KEPT | {"inconclusive"}:
            finding.undecided &= finding.verdict not in KEPT
            finding.verdict = "inconclusive"
    return finding


def _judge_both_ways(finding: Finding, in_sample: Finding) -> None:
    """Choosing on other seeds errs low, and choosing on all of them errs high.

    Neither interval allows for the choice itself, which varies where members nearly tie.
    """
    if (rate := finding.rate) and (other := in_sample.rate):
        low, high = min(rate.ci_low, other.ci_low), max(rate.ci_high, other.ci_high)
        finding.rate = replace(rate, ci_low=low, ci_high=high)
        if "ratio_interval" in finding.details:
            finding.details["ratio_interval"] = np.exp([low, high]).tolist()
    if finding.verdict in KEPT and in_sample.verdict in KEPT:
        finding.verdict = weaker(finding.verdict, in_sample.verdict)
        finding.undecided |= in_sample.undecided
    elif finding.verdict in KEPT or (finding.verdict in BROKEN and in_sample.verdict not in BROKEN):
        finding.verdict = "inconclusive"
        finding.flag_undecided("The verdict differs if all the seeds choose the hardest member.")


def _open_edges(check: RateCheck, family: Family, at: int, miss: float) -> Iterator[str]:
    """The keys in which the hardest member is the last, and is harder than the one before it."""
    worst = int(family.worst[at])
    settings = [family.settings_of(member) for member in family.members]
    for key, end in settings[worst].items():
        if not all(_is_number(each[key]) for each in settings):
            continue
        line = {
            each[key]: member
            for member, each in enumerate(settings)
            if each | {key: end} == settings[worst]
        }
        if end in check.class_ends.get(key, []) or min(line) < end < max(line):
            continue
        inner = min(line.keys() - {end}, key=lambda value: abs(value - end), default=None)
        if inner is None or _is_harder(check, family, [worst, line[inner]], at, miss):
            yield describe({key: end})


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _is_harder(check: RateCheck, family: Family, pair: list[int], at: int, miss: float) -> bool:
    """Beyond doubt, and by more than the ground truth is allowed to be off."""
    seeds = min(len(family.values[member]) for member in pair)
    values = np.stack([family.values[member][:seeds, [at]] for member in pair], axis=1)
    lead = levels(values, check.statistic).map(
        lambda level: level[..., 0, 0] - level[..., 1, 0] - TRUTH_SHARE * abs(level[..., 1, 0])
    )
    return bool((lead.value if seeds == 1 else lead.interval((miss, miss))[0]) > 0)


def _edge_sentence(edges: dict[str, list[float]], curve: Curve) -> str:
    places = "; ".join(
        f"{edge} at {curve.x_label} = {points[0]:,.7g}"
        + f" to {points[-1]:,.7g}" * (len(points) > 1)
        for edge, points in edges.items()
    )
    return (
        "The hardest member lies at the family's edge, and one beyond it may be harder "
        f"({places}). Extend the grid, or give class_ends if the theorem's class ends there."
    )
