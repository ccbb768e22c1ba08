_target_: rlfa_bench.envs.manufactured.Manufactured
dim: 1
gamma: 0.9
n_actions: 2
noise: 0.3        # standard deviation of the noise on rewards
state_noise: 0.2  # of the noise on next states
about:
  text: The control problem's dynamics with a reward made so that Q* is exact in any dimension.
