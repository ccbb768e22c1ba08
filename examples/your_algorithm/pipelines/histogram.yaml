title: A histogram reaches the minimax rate
set: {algo: binned_q, env: cone, seeds: 8, sampling.sizes: "${powers:10,16}"}
arms:
  growing: {}
  fixed: {set: {algo.bins: 4}}
claims:
  - metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    controls: [fixed]
