_target_: rlfa_bench.approximators.kernels.NTK  # (82)
