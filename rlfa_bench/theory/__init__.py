"""What makes a problem hard: spectra, closure and distribution mismatch (Long and Han, §6)."""

from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.closure import bellman_closure
from rlfa_bench.theory.complexity import perturbational_complexity
from rlfa_bench.theory.hard_policies import perturbation_response
from rlfa_bench.theory.mismatch import concentration_coefficient, greedy_loss, occupancy, pi_norm
from rlfa_bench.theory.power import greedy_design, power_function, worst_l2_error
from rlfa_bench.theory.response import response_to
from rlfa_bench.theory.spectra import sample_spectrum, sphere_spectrum
from rlfa_bench.theory.sphere_family import sphere_complexity
from rlfa_bench.theory.walk_family import walk_complexity

__all__ = [
    "Bracket",
    "bellman_closure",
    "concentration_coefficient",
    "greedy_design",
    "greedy_loss",
    "occupancy",
    "perturbation_response",
    "perturbational_complexity",
    "pi_norm",
    "power_function",
    "response_to",
    "sample_spectrum",
    "sphere_complexity",
    "sphere_spectrum",
    "walk_complexity",
    "worst_l2_error",
]
