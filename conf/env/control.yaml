_target_: rlfa_bench.envs.control.Control
dim: 1            # at most 3, for the grid that gives Q*
gamma: 0.9
n_actions: 2
noise: 0.3        # standard deviation of the noise on rewards
state_noise: 0.2  # of the noise on next states; a small one makes the chain mix slowly
about:
  text: Steering towards a goal in [0,1]^d. Q* from a grid.
