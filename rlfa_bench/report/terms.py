"""The words of a report, explained for a reader who has not seen the manual."""

from collections.abc import Iterator, Sequence

from rlfa_bench.analysis.findings import Finding
from rlfa_bench.report.document import Block, Bullets, Heading, Text
from rlfa_bench.report.wording import SYMBOLS

ALWAYS = {
    "seed": "One independent repetition of a run. Intervals come from how seeds differ.",
}
RATES = {
    "slope": "Of the logarithm of the quantity against that of the size: the exponent of its rate.",
    "band": "The slopes that count as the claimed one.",
}
# By the key of an environment
SETTINGS = {
    "dim": "The dimension of the states, or of their features.",
    "gamma": "The discount: how much a reward counts if it comes one step later.",
    "horizon": "The number of steps in an episode.",
}
BY_USE = {
    "claim": "What a theorem says. It must be kept.",
    "control": "A learner known to be wrong. It must break the claim, to show that it can be.",
    "observation": "Reported, and free to come out any way.",
    "matches": "The slope's interval lies in the band: the claimed rate is seen.",
    "within_bound": "The claim is kept, with room to spare or without its exact rate being seen.",
    "within_log": "Kept only with the bound's logarithm. A slower power would fit as well.",
    "slower": "The interval lies wholly above what the claim allows.",
    "faster": "The interval lies wholly below what a lower or tight bound allows.",
    "diverged": "It overflowed, or grew without bound.",
    "inconclusive": "The data neither keep the claim nor break it.",
    "truth_too_coarse": "The true values are not known well enough to measure so small an error.",
    "holds": "The inequality or comparison is true.",
    "fails": "The inequality or comparison is false.",
    "sup_error": "The largest distance of the estimated Q from the optimal Q*.",
    "mean_error": "The average distance of the estimated Q from the optimal Q*.",
    "pair_error": "The distance of the estimated Q from Q*, averaged over states and actions.",
    "l2_error": "The root mean square distance of the estimated Q from the optimal Q*.",
    "policy_loss": "How much less the greedy policy earns than the best one.",
    "suboptimality": "How much less the learnt policy earns than the best one.",
    "regret": "The expected reward lost so far, beside always playing the best policy.",
}


def terms(findings: Sequence[Finding]) -> Iterator[Block]:
    used = {word for f in findings for word in (f.role, f.verdict, f.curve.metric)}
    rates = RATES if any(finding.band for finding in findings) else {}
    envs = [finding.curve.cell.config.get("env") for finding in findings]
    keys = {key for env in envs if isinstance(env, dict) for key in env}
    symbols = {SYMBOLS[key]: text for key, text in SETTINGS.items() if key in keys}
    words = {word: text for word, text in BY_USE.items() if word in used}
    shown = ALWAYS | symbols | rates | words
    yield Heading("Terms")
    yield Bullets([Text(text, f"{word}.") for word, text in shown.items()])
