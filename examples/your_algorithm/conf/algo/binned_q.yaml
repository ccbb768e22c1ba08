_target_: binned_q.BinnedQ
gamma: ${env.gamma}
bins: null  # on each axis; null is T^(1/(d+2))
about:
  text: Q-iteration on a histogram.
  env: cone
  claims:
    - {metric: sup_error, exponent: -1 / (env.dim + 2), log_power: 1}
