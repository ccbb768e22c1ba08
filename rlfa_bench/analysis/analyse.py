"""Applying each of a study's checks to its results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real

import numpy as np

from rlfa_bench.analysis.comparisons import judge_comparison
from rlfa_bench.analysis.curves import Curve, curves_of
from rlfa_bench.analysis.findings import Finding
from rlfa_bench.analysis.inequalities import judge_inequality
from rlfa_bench.analysis.rate_checks import judge_rate
from rlfa_bench.analysis.results import CellResults
from rlfa_bench.analysis.samples_needed import needed_curves
from rlfa_bench.analysis.study import (
    AnyCheck,
    ComparisonCheck,
    InequalityCheck,
    RateCheck,
    Role,
    Study,
)
from rlfa_bench.analysis.worst_cases import envelope_curves, judge_worst_case
from rlfa_bench.core.checks import InputError

Arms = Mapping[str, list[CellResults]]


# Infinity and NaN are results like any other here, and the findings name them.
@np.errstate(all="ignore")
def analyse(study: Study, cells: Sequence[CellResults]) -> list[Finding]:
    arms = defaultdict(list)
    for cell in cells:
        arms[cell.arm].append(cell)
    findings: list[Finding] = []
    sections: list[tuple[Role, list[AnyCheck]]] = [
        ("claim", study.claims),
        ("observation", study.observations),
    ]
    for role, section in sections:
        for position, check in enumerate(section):
            try:
                findings += _findings(check, role, arms)
            except InputError as error:
                raise InputError(f"{role}s[{position}]: {error}") from None
    for finding in findings:
        finding.trial = study.trial
        _flag_other_discount(finding)
    return findings


def _flag_other_discount(finding: Finding) -> None:
    """A control may have one on purpose."""
    for cell in finding.curve.cells if finding.role != "control" else ():
        parts = (cell.config.get(group) for group in ("algo", "env"))
        own, true = (part.get("gamma") if isinstance(part, dict) else None for part in parts)
        if isinstance(own, Real) and isinstance(true, Real) and own != true:
            finding.flags["other_gamma"] = (
                f"The learner's gamma is {own}, but it is measured against the environment's, "
                f"{true}."
            )


def _findings(check: AnyCheck, role: Role, arms: Arms) -> Iterator[Finding]:
    rival = [check.against] if isinstance(check, ComparisonCheck) else []
    for name in (*check.arms, *check.controls, *rival):
        if name not in arms:
            raise InputError(f"there is no arm {name!r}; there are: {', '.join(arms)}")
    if role == "claim" and isinstance(check, RateCheck) and not check.predicts:
        raise InputError("a claim needs one of the keys exponent, ratio, at_most and against")
    if role == "observation" and check.known:
        raise InputError("known does not apply to an observation, which may come out any way")
    subject_arms = check.arms or [a for a in arms if a not in (*check.controls, *rival)]
    if stray := {a for known in check.known for a in known.arms} - {*subject_arms, *check.controls}:
        raise InputError(f"known: the claim is not checked on an arm {min(stray)!r}")

    def curves(names: list[str]) -> list[Curve]:
        cells = [cell for name in names for cell in arms[name]]
        if isinstance(check, RateCheck) and check.worst_over:
            return list(envelope_curves(check, cells))
        if isinstance(check, RateCheck) and check.epsilon:
            return needed_curves(check, cells)
        return list(curves_of(check, cells))

    rivals = curves(rival)

    def judge(curve: Curve, role: Role) -> Finding:
        if check.mark:
            curve.constant(check.mark)
        for known in check.known:
            curve.where(known.only)
        if isinstance(check, ComparisonCheck):
            return judge_comparison(check, role, curve, rivals)
        if isinstance(check, InequalityCheck):
            return judge_inequality(check, role, curve)
        return (judge_worst_case if check.worst_over else judge_rate)(check, role, curve)

    subjects = curves(subject_arms)
    if not subjects and role == "claim":
        raise InputError(f"no cell is left to check, with only: {check.only}")
    for curve in subjects:
        unmet = [
            needed
            for needed in check.assumes
            if any(cell.assumptions.isdisjoint(needed.split(" or ")) for cell in curve.cells)
        ]
        finding = judge(curve, "observation" if unmet else role)
        if unmet:
            finding.flags["assumptions"] = (
                f"The environment does not state {', '.join(unmet)}, so the bound need not apply."
            )
        yield finding
    for curve in curves(check.controls):
        yield judge(curve, "control" if role == "claim" else role)
