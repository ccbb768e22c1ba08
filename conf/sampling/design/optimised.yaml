_target_: rlfa_bench.sampling.optimised_design.Optimised
kernel: ${oc.select:sampling.kernel,null}  # null is the environment's own, or else the linear one
exponent: 0.25                             # ν attains Δ(ε) at ε = n^(−exponent)
