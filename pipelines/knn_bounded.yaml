title: Nearest-neighbour Q learning on a bounded space
about: >-
  The sup error of both methods, with the paper's k and β: on the worst of a family of waves, and on
  the control problem, which rarely visits two of its corners. Over these sizes the bound's logarithm
  adds up to 0.12 to its slope, so the controls let k grow just too slowly for that. The sup lies
  mostly in a corner, where all neighbours are on one side. It moves to the kinks only on narrow waves.
set:
  env: control
  seeds: auto
  max_seeds: 48
  sampling.sizes: ${powers:9,15,2}
  sampling.metrics: [sup_error, sup_from_edge, sup_from_corner]
grid:
  # At d = 3 the logarithm would leave a slope of −0.08, and the check could reject little.
  env.dim: [1, 2]
arms:
  offline: {set: {algo: knn_offline}}
  # Here actions nearly tie, and the bias of their maximum may fall as fast as 1/k.
  offline_slow_k:
    set: &slow_k
      algo: knn_offline
      algo.k_scale: 2
      algo.k_exponent: ${calc:'1 / (${env.dim} + 2) - 0.12'}
      sampling.metrics: [sup_error]
  online: {set: &online_sizes {algo: knn_online, sampling.sizes: "${powers:11,17,2}"}}
  online_slow_k: {set: {<<: [*online_sizes, *slow_k]}}
  # A wave as wide as the box is one straight slope, so no wider one is needed.
  offline_waves:
    set: &waves {env: waves, env.gap: 1, algo: knn_offline}
    grid: &widths {env.width: [1, 0.25, 0.0625, 0.015625]}
  # Noise falls as k^(−1/2): by one tolerance more slowly than the bound with its logarithm.
  offline_waves_slow_k:
    set: &waves_slow_k
      <<: [*waves, *slow_k]
      algo.k_exponent: ${calc:'2 * (7 / 8 / (${env.dim} + 2) - 0.12)'}
    grid: *widths
  online_waves: {set: {<<: *waves, algo: knn_online}, grid: *widths}
  online_waves_slow_k: {set: {<<: *waves_slow_k, algo: knn_online}, grid: *widths}
claims:
  - &offline
    title: Offline sup error falls as T^(−1/(d+2))·ln T, on the control problem
    source: Zhao and Lai, Theorem 1
    arms: offline
    controls: offline_slow_k
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL2]
    no_near_miss: >-
      Over these sizes the bound's logarithm hides a rate of T^(−1/(d+3)). knn_minimax tells the two
      apart by the mean error.
  - <<: *offline
    title: Offline sup error falls as T^(−1/(d+2))·ln T, on the worst wave
    arms: offline_waves
    controls: offline_waves_slow_k
    worst_over: env.width
    class_ends: {env.width: 1}
  - &online
    <<: *offline
    title: Online sup error falls as T^(−1/(d+2))·ln T, on the control problem
    source: Zhao and Lai, Theorem 3
    arms: online
    controls: online_slow_k
    # The method starts from Q = 0. Sizes count once its window holds 128 steps.
    fit_where: (1 - env.gamma ** ((env.dim + 2) / (env.dim + 3))) * size >= 128
  - <<: *online
    title: Online sup error falls as T^(−1/(d+2))·ln T, on the worst wave
    arms: online_waves
    controls: online_waves_slow_k
    worst_over: env.width
    class_ends: {env.width: 1}
observations:
  - &where
    title: How far the sup lies from the nearest face and corner, on the control problem
    arms: [offline, online]
    metric: [sup_from_edge, sup_from_corner]
    fit: false
  - <<: *where
    title: How far the sup lies from the nearest face and corner, on a wide wave and a narrow one
    arms: [offline_waves, online_waves]
    only: env.width == 1 or env.width == 0.0625
quick:
  set: {seeds: 2, sampling.sizes: [2048, 4096, 8192]}
  grid: {env.dim: [1]}
  arms:
    offline_waves: &few {grid: {env.width: [1, 0.0625]}}
    offline_waves_slow_k: *few
    online_waves: *few
    online_waves_slow_k: *few
