defaults:
  - /kernel: laplacian  # whose unit ball holds the rewards; change with kernel@env.kernel=ntk
  - _self_
_target_: rlfa_bench.envs.horizon.sphere_bandit.SphereBandit
dim: 3       # actions are the unit sphere of R^dim
instance: 0  # where the best action is
about:
  text: Long and Han's first hard family. One step, and a sphere of actions. Exact J*.
