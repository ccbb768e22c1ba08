_target_: rlfa_bench.envs.unbounded.Unbounded
dim: 2           # at most 3; Assumption 3 cannot hold at 1
gamma: 0.9
n_actions: 2
noise: 0.3       # standard deviation of the noise on rewards
tails: gaussian  # of the noise on next states; cauchy breaks Assumption 3
reach: 8.0       # the sup error is taken over [-reach, reach]^d
about:
  text: Bounded drift plus noise on all of R^d. Q* from a stretched grid.
