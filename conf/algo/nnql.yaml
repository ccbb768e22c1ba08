_target_: rlfa_bench.algorithms.nnql.NNQL
gamma: ${env.gamma}
bandwidth: null        # h, as a share of each side; null is bandwidth_scale·((1−γ)⁴T)^(−1/(d+3))
bandwidth_scale: null  # null is min(1, d²/8)
bandwidth_exponent: null  # in place of that 1/(d+3)
step_horizon: null     # B in the step size B/(B + rounds); null is 1/(1−γ)
about:
  text: Nearest-neighbour Q-learning on a net of centres (Shah and Xie), Zhao and Lai's baseline.
  claims:
    - metric: sup_error
      exponent: -1 / (env.dim + 3)
      log_power: 1
      assumes: [ZL1, ZL2]
      source: Shah and Xie, Corollary 1, as quoted in Zhao and Lai, (35)
