_target_: rlfa_bench.probes.network_errors.ErrorDecomposition
varies: samples   # which of the next three the size replaces
samples: 1024
width: 16
steps: 200        # of L-BFGS, for the estimate
full_steps: 500   # for the networks that stand for the two minimisers
population: 4096  # noiseless values that stand for the whole distribution
penalty: 0.01     # λ = penalty·n^(−penalty_exponent)
penalty_exponent: 0.5
most_width: null  # a number caps the width, for a control
about:
  text: Probe. A network's approximation, estimation and optimisation errors, Long and Han's (24).
  env: barron_mdp
