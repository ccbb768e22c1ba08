_target_: rlfa_bench.probes.mismatch.PerturbationalComplexity
kernel: null  # null is the environment's own, or else the linear one
about:
  text: Probe. The perturbational complexity Δ(n^(−1/2)) of Long and Han, (137).
  env: sphere_walk
