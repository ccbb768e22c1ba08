_target_: rlfa_bench.envs.replacement.Replacement
gamma: 0.6
noise: 0.0  # standard deviation of the noise on rewards
about:
  text: Munos and Szepesvári's optimal replacement. Exact Q*.
