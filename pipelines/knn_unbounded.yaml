title: Nearest-neighbour Q learning on an unbounded space
about: >-
  A bounded drift with Gaussian noise meets Assumption 3 for d ≥ 2. The theorems then bound the
  error on average over the stationary distribution, and not its sup, since far states are never
  visited. With Cauchy noise the assumption fails and nothing is promised.
set:
  env: unbounded
  seeds: 16
  sampling.sizes: ${powers:10,17}
  sampling.metrics: [mean_error, sup_error]
grid:
  env.dim: [2, 3]
arms:
  offline: {set: {algo: knn_offline}}
  offline_fixed_k:
    set: &control {algo: knn_offline, algo.k: 8, seeds: 32, sampling.metrics: [mean_error]}
  online: {set: {algo: knn_online}}
  online_fixed_k: {set: {<<: *control, algo: knn_online}}
  offline_cauchy: {set: {algo: knn_offline, env.tails: cauchy, seeds: 8}, grid: {env.dim: [2]}}
  online_cauchy: {set: {algo: knn_online, env.tails: cauchy, seeds: 8}, grid: {env.dim: [2]}}
claims:
  - title: Offline mean error falls as T^(−1/(d+2))
    source: Zhao and Lai, Theorem 2
    arms: offline
    controls: offline_fixed_k
    metric: mean_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL3]
  - title: Online mean error falls as T^(−1/(d+2))
    source: Zhao and Lai, Theorem 4
    arms: online
    controls: online_fixed_k
    metric: mean_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL3]
    # The method starts from Q = 0. Sizes count once its window holds 128 steps.
    fit_where: &window (1 - env.gamma ** ((env.dim + 2) / (env.dim + 3))) * size >= 128
observations:
  - title: The sup error over a wide region does not follow
    arms: [offline, online]
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    fit_where: *window
  - title: Heavy tails, outside Assumption 3
    arms: [offline_cauchy, online_cauchy]
    metric: mean_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    fit_where: *window
quick:
  set: {seeds: 2, sampling.sizes: [2048, 4096, 8192]}
  grid: {env.dim: [2]}
