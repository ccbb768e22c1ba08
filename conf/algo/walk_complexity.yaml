_target_: rlfa_bench.probes.mismatch.WalkComplexity
turns: 32.0  # each angle is turned turns·n^(growth/d) times
growth: 1.0
about:
  text: Probe. Δ(n^(−1/2)) of Long and Han's M_{d,H,δ} at the best δ, as H grows with n.
  env: sphere_bandit
