"""A network's errors in one regression of Algorithm 1, apart from those of later steps.

The target is Q* at the first step. Samples are y = r + V*(S′) at pairs from the uniform design.
"""

from dataclasses import replace

import numpy as np

from rlfa_bench.algorithms.units import Units
from rlfa_bench.approximators.contract import Function
from rlfa_bench.approximators.kernel_ridge import KernelRidge
from rlfa_bench.approximators.kernels import NTK
from rlfa_bench.approximators.network import SCALINGS
from rlfa_bench.approximators.trained_network import FittedNetwork, TrainedNetwork
from rlfa_bench.core import checks
from rlfa_bench.core.arrays import Floats
from rlfa_bench.core.streams import Streams
from rlfa_bench.envs.horizon.contract import HorizonEnv, Problem, horizon_misfit
from rlfa_bench.sampling.designs import Uniform
from rlfa_bench.truth.horizon import solve

MOST_GRADIENT_STEPS = 10**10
SIZE_LABELS = {"samples": "samples n", "width": "width m", "steps": "training steps"}


class _FirstStep:
    """Networks see values in the papers' units. Distances are taken on the design's test pairs."""

    def __init__(self, env: HorizonEnv, streams: Streams) -> None:
        self._env, self._streams = env, streams
        self._problem, self._optimum = Problem.of(env), solve(env.model())
        states = Uniform().law(env, 1).states
        self._test_inputs = env.features(states).reshape(-1, self._problem.dim)
        self._units = Units.of(self._problem)
        self._truth = self._in_units(self._optimum.q_at(0, states).ravel())
        self.best_by_width: dict[int, FittedNetwork] = {}

    @classmethod
    def of(cls, env: HorizonEnv, streams: Streams, last: _FirstStep | None) -> _FirstStep:
        """All the sizes of a task share one."""
        return last if last and last._env is env and last._streams == streams else cls(env, streams)

    def samples(self, n: int, noisy: bool = True) -> tuple[Floats, Floats]:
        env, rng = self._env, self._streams.rng("samples" if noisy else "population", n)
        states, actions = Uniform().draw(env, n, rng)[0]
        if noisy:
            targets, next_states = env.step(0, states, actions, rng)
            if env.horizon > 1:
                targets = targets + self._optimum.q_at(1, next_states).max(axis=1)
        else:
            targets = self._optimum.q_at(0, states)[np.arange(n), actions]
        return self._problem.inputs(states, actions), self._in_units(targets)

    def distance(self, function: Function, other: Function | None = None) -> float:
        """In L²(ν), from the other function or else from Q*."""
        values = self._truth if other is None else other(self._test_inputs)
        differences = function(self._test_inputs) - values
        return self._units.unit * float(np.sqrt(np.mean(differences**2)))

    def _in_units(self, values: Floats) -> Floats:
        return (values - self._units.horizon * self._units.origin) / self._units.unit


class ErrorDecomposition:
    """The terms of (24) for the class (88) and the loss (90). The size replaces what `varies`.

    Nobody can find a network's global minimisers, so `full_steps` of training stand for them:
    f_m is trained on `population` noiseless values without a penalty, and f_{m,n} on the samples,
    starting from f_m. f̂ takes `steps` steps from random weights, so the optimisation error
    includes that of ending near another local minimum. `most_width` caps m, for a control.
    """

    access = "model"
    metrics = ("approximation_error", "estimation_error", "optimisation_error", "total_error")

    def __init__(
        self,
        varies: str = "samples",
        samples: int = 1024,
        width: int = 16,
        steps: int = 200,
        full_steps: int = 500,
        population: int = 4096,
        penalty: float = 0.01,
        penalty_exponent: float = 0.5,
        most_width: int | None = None,
    ) -> None:
        self.varies = checks.one_of("varies", varies, SIZE_LABELS)
        self.size_label = SIZE_LABELS[varies]
        given = zip(SIZE_LABELS, (samples, width, steps), strict=True)
        self.settings = {name: checks.count(name, value) for name, value in given}
        self.full_steps = checks.count("full_steps", full_steps)
        self.population = checks.count("population", population)
        self.penalty = checks.number("penalty", penalty, least=0)
        self.penalty_exponent = checks.number("penalty_exponent", penalty_exponent, 0, 2)
        self.most_width = None if most_width is None else checks.count("most_width", most_width)
        self._step: _FirstStep | None = None

    def misfit(self, env: object) -> str | None:
        return horizon_misfit(env)

    def memory(self, env: HorizonEnv, size: int) -> float:
        n, width, steps = (self.settings | {self.varies: size}).values()
        checks.count("the number of gradient steps", steps, most=MOST_GRADIENT_STEPS)
        return TrainedNetwork(width).memory(n + self.population, Problem.of(env).dim)

    def measure(self, env: HorizonEnv, size: int, streams: Streams) -> dict[str, float]:
        n, width, steps = (self.settings | {self.varies: size}).values()
        width = min(width, self.most_width or width)
        step = self._step = _FirstStep.of(env, streams, self._step)
        if width not in step.best_by_width:
            step.best_by_width[width] = self._best_network(step, streams, width)
        best, (inputs, targets) = step.best_by_width[width], step.samples(n)
        approximator = TrainedNetwork(
            width, "mean_field", steps, self.penalty, self.penalty_exponent
        )
        training = approximator.on(inputs, streams.rng("first weights"))
        estimate = training.fit(targets)
        minimiser = replace(training, start=best.theta, steps=self.full_steps).fit(targets)
        return {
            "approximation_error": step.distance(best),
            "estimation_error": step.distance(best, minimiser),
            "optimisation_error": step.distance(minimiser, estimate),
            "total_error": step.distance(estimate),
        }

    def _best_network(self, step: _FirstStep, streams: Streams, width: int) -> FittedNetwork:
        inputs, values = step.samples(self.population, noisy=False)
        approximator = TrainedNetwork(width, "mean_field", self.full_steps, penalty=0.0)
        return approximator.on(inputs, streams.rng("first weights of the best")).fit(values)


class TangentLimit:
    """How far a trained network, whose width is the size, lies from kernel ridge regression with
    the tangent kernel (82) and the same samples and penalty."""

    access = "model"
    size_label = SIZE_LABELS["width"]
    metrics = ("distance_to_kernel", "network_error", "kernel_error")

    def __init__(
        self, samples: int = 128, steps: int = 100, scaling: str = "ntk", penalty: float = 0.1
    ) -> None:
        self.samples, self.steps = checks.count("samples", samples), checks.count("steps", steps)
        self.scaling = checks.one_of("scaling", scaling, SCALINGS)
        self.limit = KernelRidge(NTK(), penalty)
        self._step: _FirstStep | None = None

    def misfit(self, env: object) -> str | None:
        return horizon_misfit(env)

    def memory(self, env: HorizonEnv, size: int) -> float:
        shape = self.samples, Problem.of(env).dim
        return self.limit.memory(*shape) + TrainedNetwork(size).memory(*shape)

    def measure(self, env: HorizonEnv, width: int, streams: Streams) -> dict[str, float]:
        step = self._step = _FirstStep.of(env, streams, self._step)
        inputs, targets = step.samples(self.samples)
        approximator = TrainedNetwork(width, self.scaling, self.steps, self.limit.penalty.scale)
        network = approximator.on(inputs, streams.rng("first weights")).fit(targets)
        kernel = self.limit.on(inputs).fit(targets)
        return {
            "distance_to_kernel": step.distance(network, kernel),
            "network_error": step.distance(network),
            "kernel_error": step.distance(kernel),
        }
