title: Nearest-neighbour Q learning on a bounded space
about: >-
  Both methods, with the paper's k and β, on the control problem in [0,1]^d. The controls keep k
  fixed, so their noise never averages out.
set:
  env: control
  seeds: 16
  sampling.sizes: ${powers:10,18}
  sampling.metrics: [sup_error]
grid:
  env.dim: [1, 2, 3]
arms:
  # In two dimensions the slope lies close to the band's top, and takes many seeds to tell from it.
  offline: {set: {algo: knn_offline, seeds: "${calc:'96 if ${env.dim} == 2 else 16'}"}}
  offline_fixed_k: {set: {algo: knn_offline, algo.k: 8, seeds: 8}}
  online: {set: {algo: knn_online}}
  online_fixed_k: {set: {algo: knn_online, algo.k: 8, seeds: 8}}
claims:
  - title: Offline sup error falls as T^(−1/(d+2))
    source: Zhao and Lai, Theorem 1
    arms: offline
    controls: offline_fixed_k
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL2]
  - title: Online sup error falls as T^(−1/(d+2))
    source: Zhao and Lai, Theorem 3
    arms: online
    controls: online_fixed_k
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL2]
    # The method starts from Q = 0. Sizes count once its window holds 128 steps.
    fit_where: (1 - env.gamma ** ((env.dim + 2) / (env.dim + 3))) * size >= 128
quick:
  set: {seeds: 3, sampling.sizes: [2048, 4096, 8192]}
  grid: {env.dim: [1, 2]}
