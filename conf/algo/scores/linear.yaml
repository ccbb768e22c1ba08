_target_: rlfa_bench.approximators.linear.LinearScores
