_target_: rlfa_bench.approximators.kernels.FirstTermNTK  # k_NTK of (114)
