title: Nearest neighbours on FrozenLake, against its exact Q*
set:
  env: frozen_lake
  algo: knn_offline
  seeds: 48
  sampling.sizes: ${powers:12,17}
  sampling.metrics: [mean_error]
arms:
  # A pair has about T/44 samples. A larger k would reach into other states.
  growing_k: {set: {algo.k_exponent: 1, algo.k_scale: 0.015}}
  fixed_k: {set: {algo.k: 8}}
claims:
  - metric: mean_error
    exponent: -0.5
    log_power: 1
    controls: [fixed_k]
