_target_: rlfa_bench.approximators.kernels.Laplacian
alpha: 1.0  # exp(−α‖x − x′‖)
