_target_: rlfa_bench.approximators.trained_network.TrainedNetwork
width: 64
scaling: mean_field  # mean_field, (83) with the penalty of (90); or ntk, (80)
steps: 200           # of L-BFGS, at most
penalty: 0.01        # λ = penalty·n^(−penalty_exponent)
penalty_exponent: 0.5
