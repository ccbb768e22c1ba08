_target_: rlfa_bench.approximators.linear.LinearRidge
penalty: 1.0  # λ = penalty·n^(−penalty_exponent)
penalty_exponent: 1.0
