_target_: rlfa_bench.envs.waves.UnboundedWaves
dim: 2       # Assumption 3 cannot hold at 1
gamma: 0.5
n_actions: 2
width: 0.25  # from a trough to the next crest
gap: 0.25    # by which the last action is worse than the first
noise: 0.25  # standard deviation of the noise on rewards
reach: 8.0   # the sup error is taken over [-reach, reach]^d
about:
  text: Waves of any width on all of R^d, for worst_over=env.width. Exact Q*.
