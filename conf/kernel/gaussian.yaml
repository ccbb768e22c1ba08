_target_: rlfa_bench.approximators.kernels.Gaussian
alpha: 1.0  # exp(−α‖x − x′‖²)
