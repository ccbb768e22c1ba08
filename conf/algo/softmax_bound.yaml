_target_: rlfa_bench.probes.softmax_bound.SoftmaxBound
error: 0.0            # how far Q lies from Q*
perturbation: random  # or against_best, which lowers the best actions and raises the rest
most_beta: null       # a number stops the policy sharpening there, for a control
about:
  text: Probe. Both sides of Long and Han's Theorem 1 on softmax policies; the size is β.
  env: tabular
