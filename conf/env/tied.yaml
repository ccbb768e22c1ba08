_target_: rlfa_bench.envs.waves.Waves
dim: 1
gamma: 0.9
n_actions: 2
width: 0.125      # from a trough to the next crest
gap: 0.0          # by which the last action is worse than the first
noise: 0.5        # standard deviation of the noise on rewards
state_noise: 0.3  # of the noise on next states
phase: 0.0        # in widths: 0 puts a trough on the first face, 0.5 the middle of a slope
about:
  text: Waves on which all actions are equally good, so that errors grow with 1/(1−γ). Exact Q*.
