_target_: rlfa_bench.envs.horizon.finite.LinearLock
horizon: 6
n_states: 20
n_actions: 3  # the features have one more dimension
instance: 0   # which secret actions
about:
  text: A linear MDP that is hard to explore. Exact Q*.
