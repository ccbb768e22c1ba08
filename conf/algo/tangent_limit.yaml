_target_: rlfa_bench.probes.network_errors.TangentLimit
samples: 128
steps: 100    # of L-BFGS, at most
scaling: ntk  # mean_field has another limit
penalty: 0.1  # λ = penalty·n^(−1/2)
about:
  text: Probe. How far a trained network is from NTK regression; the size is its width.
  env: barron_mdp
