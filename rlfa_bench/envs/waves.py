"""Families of hard problems: Q* is a triangular wave of any width, and actions may tie."""

import math

import numpy as np

from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.envs.compiled import CompiledEnv, level_of
from rlfa_bench.envs.contract import every_pair
from rlfa_bench.envs.noise import Normal
from rlfa_bench.envs.unbounded import STEP_NOISE, drift
from rlfa_bench.native.compiled import callback, inlined, kernel

PUSH = 0.2
MOST_LANDMARKS = 65
LEAST_WIDTH, LEAST_STATE_NOISE = 1e-5, 0.01
# Noise of scale σ multiplies cos(πmx) by exp(−(πmσ)²/2), which is lost in rounding past this πmσ.
SERIES_REACH = 8.6
# Places in `parameters`. The cosine series takes the rest.
N_ACTIONS, GAMMA, WIDTH, GAP, CONSTANT, SHIFT, SERIES = range(7)


@inlined
def _wave(x: float, width: float) -> float:
    """Slope ±1, with a trough at 0 and a kink at each multiple of the width."""
    return abs(x - 2 * width * np.rint(x / (2 * width))) - width / 2


@inlined
def _series_at(x: float, parameters: Floats) -> float:
    """Σ_m c_m·cos(πmx), which is the wave's mean after noise."""
    first = np.cos(np.pi * x)
    before, cosine, total = first, 1.0, 0.0
    for term in range(SERIES, len(parameters)):
        total += parameters[term] * cosine
        before, cosine = cosine, 2 * first * cosine - before
    return total


@kernel
def _q_star(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    total = 0.0
    for x in state:
        total += _wave(x + parameters[SHIFT], parameters[WIDTH])
    shortfall = parameters[GAP] * action / max(parameters[N_ACTIONS] - 1, 1.0)
    return parameters[CONSTANT] + total / np.sqrt(len(state)) - shortfall


@inlined
def _reward(parameters: Floats, state: Floats, action: int, mean: Floats, unit: float) -> float:
    """Q* − γ·E V*(S′), where the series takes the mean next state in multiples of `unit`."""
    total = 0.0
    for x in mean:
        total += _series_at(x / unit, parameters)
    future = parameters[CONSTANT] + total / np.sqrt(len(state))
    return _q_star(parameters, state, action, mean) - parameters[GAMMA] * future


@callback
def _in_box(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    for i in range(len(state)):
        mean[i] = state[i] + (PUSH * level_of(action, parameters[N_ACTIONS]) if i == 0 else 0.0)
    return _reward(parameters, state, action, mean, 1.0)


@callback
def _in_space(parameters: Floats, state: Floats, action: int, mean: Floats) -> float:
    for i in range(len(state)):
        mean[i] = drift(state[i], level_of(action, parameters[N_ACTIONS]))
    return _reward(parameters, state, action, mean, parameters[WIDTH])


class _WaveProblem(CompiledEnv):
    def _set_wave(self, width: float, shift: float, gap: float, series: Floats) -> None:
        gap = checks.number("gap", gap, least=0)
        constant = (math.sqrt(self.dim) + gap) / (1 - self.gamma)
        settings = [self.n_actions, self.gamma, width, gap, constant, shift]
        self.parameters = np.concatenate([settings, series])

    def q_star(self, states: Floats) -> Floats:
        pairs = every_pair(checks.points("states", states, self.dim), self.n_actions)
        return self.evaluate(_q_star, *pairs)[0].reshape(self.n_actions, -1).T


class Waves(_WaveProblem):
    """A reflected random walk on [0, 1]^d, whose first coordinate the action pushes by 0.2·u.

    The reward is Q* − γ·E V*(S′), where Q*(s, u) = V*(s) − gap·(1 + u)/2 and

        V*(s) = (√d + gap)/(1−γ) + Σ_i wave(s_i + phase·width)/√d.

    The wave rises and falls with slope 1, over `width` each way. Every width and γ has the same
    constants in Zhao and Lai's assumptions, so together they test a bound over that class: rewards
    lie in [0, 2√d + gap] and are 2-Lipschitz. Under uniform actions the stationary law is uniform.
    """

    formula = staticmethod(_in_box)
    assumptions = frozenset({"ZL1", "ZL2"})

    def __init__(
        self,
        dim: int = 1,
        gamma: float = 0.5,
        n_actions: int = 2,
        width: float = 0.125,
        gap: float = 0.25,
        noise: float = 0.25,
        state_noise: float = 0.3,
        phase: float = 0.0,
    ) -> None:
        width = checks.number("width", width, LEAST_WIDTH, 1)
        shift = width * checks.number("phase", phase, 0, 1)
        scale = checks.number("state_noise", state_noise, least=LEAST_STATE_NOISE)
        deviation = checks.number("noise", noise, least=0)
        super().__init__(gamma, dim, n_actions, Normal(scale), reward_noise=deviation)
        kinks = width * np.arange(math.floor(1 / width) + 2) - shift
        kinks = kinks[(kinks >= 0) & (kinks <= 1)]
        self._set_wave(width, shift, gap, _series_in_box(kinks, width, shift, scale))
        # Troughs and crests along the diagonal, where smoothing errs most
        self.landmarks = np.repeat(kinks[:MOST_LANDMARKS, None], self.dim, axis=1)


class UnboundedWaves(_WaveProblem):
    """The Q* of `Waves` on all of R^d, with the steps of `Unbounded` and its Gaussian noise.

    The steps do not depend on the width, and rewards keep their bounds: every width has the same
    constants in Assumptions 1 and 3.
    """

    formula = staticmethod(_in_space)

    def __init__(
        self,
        dim: int = 2,
        gamma: float = 0.5,
        n_actions: int = 2,
        width: float = 0.25,
        gap: float = 0.25,
        noise: float = 0.25,
        reach: float = 8.0,
    ) -> None:
        width = checks.number("width", width, LEAST_WIDTH, 1)
        bounds = (-checks.positive("reach", reach), reach)
        deviation = checks.number("noise", noise, least=0)
        super().__init__(gamma, dim, n_actions, Normal(STEP_NOISE), bounds, "none", deviation)
        self._set_wave(width, 0, gap, _series_in_space(width))
        # On the line no problem meets (11).
        self.assumptions = frozenset({"ZL1", "ZL3"} if self.dim > 1 else {"ZL1"})


def _damped(scale: float) -> tuple[Floats, Floats]:
    """The frequencies πm that survive Gaussian noise of this scale, and the share left of each."""
    frequencies = np.pi * np.arange(1, math.ceil(SERIES_REACH / (np.pi * scale)) + 1, dtype=float)
    return frequencies, np.exp(-((frequencies * scale) ** 2) / 2)


def _series_in_box(kinks: Floats, width: float, shift: float, scale: float) -> Floats:
    """The wave's cosine series on [0, 1], each term shrunk as reflected noise shrinks it."""
    knots = np.concatenate([[0], kinks, [1]])
    # From the last trough to the middle of each straight piece
    along = ((knots[:-1] + knots[1:]) / 2 + shift) % (2 * width)
    slopes, heights = np.sign(width - along), width / 2 - np.abs(width - along)
    frequencies, shares = _damped(scale)
    terms = [2 * slopes @ np.diff(np.cos(each * knots)) / each**2 for each in frequencies]
    return np.append(np.diff(knots) @ heights, np.array(terms) * shares)


def _series_in_space(width: float) -> Floats:
    """The same on the whole line, in x/width. Even terms vanish."""
    frequencies, shares = _damped(STEP_NOISE / width)
    return np.append(0, 2 * width * (np.cos(frequencies) - 1) / frequencies**2 * shares)
