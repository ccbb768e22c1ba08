"""What the learners of finite-horizon tables share."""

import numpy as np

from rlfa_bench.envs.horizon.contract import HorizonEnv, Problem


class TableLearner:
    """Its rewards are rescaled from `reward_range` to [0, 1], where the papers have them."""

    access = "episodic"
    size_label = "episodes K"

    def begin(self, problem: Problem) -> None:
        self.reward_range = problem.reward_range
        self.shape = problem.horizon, problem.n_states or 0, problem.n_actions
        self.actions = np.zeros(self.shape[:2], np.int32)  # the policy


class ModelLearner(TableLearner):
    """It keeps counts in layers: one for each step, or one for all if they are alike."""

    def memory(self, env: HorizonEnv, size: int) -> float:
        layers = 1 if Problem.of(env).stationary else env.horizon
        return 16.0 * layers * (env.n_states or 0) ** 2 * env.n_actions

    def begin(self, problem: Problem) -> None:
        super().begin(problem)
        pairs = 1 if problem.stationary else problem.horizon, *self.shape[1:]
        self.visits, self.earned = np.zeros((2, *pairs))
