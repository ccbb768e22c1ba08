_target_: rlfa_bench.sampling.designs.Uniform
shared: true       # the same pairs at every step; false draws new ones
test_points: 1024  # continuous states on which errors are measured
