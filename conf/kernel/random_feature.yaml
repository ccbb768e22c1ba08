_target_: rlfa_bench.approximators.kernels.RandomFeature  # k_π of (114)
