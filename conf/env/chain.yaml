_target_: rlfa_bench.envs.horizon.finite.Chain
horizon: 6   # also the number of states
n_actions: 3
instance: 0  # which secret actions
about:
  text: A tabular chain on which greedy and ε-greedy play never find the prize. Exact Q*.
