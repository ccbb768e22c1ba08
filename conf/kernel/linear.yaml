_target_: rlfa_bench.approximators.kernels.Linear
