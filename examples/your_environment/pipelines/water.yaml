title: Nearest neighbours on the reservoir
set: {env: reservoir, algo: knn_offline, seeds: 8, sampling.sizes: "${powers:10,16}"}
arms:
  default_k: {}
  fixed_k: {set: {algo.k: 8}}
claims:
  - metric: mean_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    controls: [fixed_k]
