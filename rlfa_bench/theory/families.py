"""An environment as a member of the family (135), whose rewards fill the unit ball of a kernel."""

from typing import Any

from rlfa_bench.approximators.kernels import Kernel, Linear, RandomFeature
from rlfa_bench.envs.horizon.contract import horizon_misfit
from rlfa_bench.envs.horizon.sphere_bandit import SphereBandit
from rlfa_bench.theory import gram
from rlfa_bench.theory.bracket import Bracket
from rlfa_bench.theory.complexity import Complexity, perturbational_complexity
from rlfa_bench.theory.occupancies import pair_features, size_misfit, within_limit
from rlfa_bench.theory.sphere_family import sphere_complexity

MOST_REMEMBERED = 256
_remembered: dict[str, Complexity] = {}


def kernel_of(env: Any, chosen: Kernel | None = None) -> Kernel:
    """The chosen kernel, or the environment's own, or else that of its function class."""
    usual = RandomFeature() if "barron_mdp" in getattr(env, "assumptions", ()) else Linear()
    return chosen or getattr(env, "kernel", usual)


def model_misfit(env: Any) -> str | None:
    return horizon_misfit(env) or size_misfit(env)


def family_misfit(env: Any) -> str | None:
    return None if isinstance(env, SphereBandit) else model_misfit(env)


def family_complexity(env: Any, kernel: Kernel, epsilon: float) -> Bracket:
    if isinstance(env, SphereBandit):
        return sphere_complexity(kernel, env.dim, epsilon)
    return remembered_complexity(env, kernel, epsilon).bracket


def remembered_complexity(env: Any, kernel: Kernel, epsilon: float) -> Complexity:
    """Δ and its ν, which every seed of a sweep would otherwise compute again."""
    from joblib import hash as digest

    laws = within_limit(env)
    matrix = gram.gram(kernel, pair_features(env, laws.model.states))
    moves = [(m.data, m.indices, m.indptr) if hasattr(m, "indptr") else m for m in laws.moves]
    key = digest((matrix, moves, laws.model.initial, epsilon))
    if key not in _remembered:
        if len(_remembered) == MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = perturbational_complexity(env, kernel, epsilon)
    return _remembered[key]
