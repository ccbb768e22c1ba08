_target_: rlfa_bench.approximators.network.Network
width: 64
scaling: ntk  # with mean_field, multiply the learning rate by the width
