title: Nearest-neighbour Q learning on an unbounded space
about: >-
  A bounded drift with Gaussian noise meets Assumption 3 for d ≥ 2. The theorems then bound the
  error on average over the stationary distribution, and not its sup, since far states are never
  visited. They are tested as stated on one smooth problem, against a k that grows just too slowly
  for their logarithm. On the worst of a family of waves they are tested without it, against too
  large a k. With Cauchy noise the assumption fails and nothing is promised.
set:
  env: unbounded
  seeds: auto
  max_seeds: 48
  sampling.sizes: ${powers:11,15,2}
  sampling.metrics: [mean_error]
grid:
  env.dim: [2]
arms:
  offline: {set: {algo: knn_offline}}
  # The rule of knn_bounded
  offline_slow_k:
    set: &slow_k
      algo: knn_offline
      algo.k_scale: 2
      algo.k_exponent: ${calc:'1 / (${env.dim} + 2) - 0.12'}
  online: {set: {algo: knn_online}}
  online_slow_k: {set: {<<: *slow_k, algo: knn_online}}
  # The largest error over two actions is at most twice their mean, so pair_error has its rate.
  offline_waves:
    set: &waves
      {env: unbounded_waves, env.gap: 1, env.noise: 0, algo: knn_offline, sampling.metrics: [pair_error]}
    grid: &widths {env.width: [1, 0.5, 0.354, 0.25, 0.177]}
  online_waves: {set: {<<: *waves, algo: knn_online}, grid: *widths}
  # Tuned for T^(−1/(d+4)) and T^(−1/(d+5)), from about the paper's k at the smallest size
  offline_large_k:
    set: {<<: *waves, algo.k_scale: 0.25, algo.k_exponent: "${calc:'4 / (${env.dim} + 4)'}"}
    grid: *widths
  online_large_k:
    set: {<<: *waves, algo: knn_online, algo.k_scale: 0.25, algo.k_exponent: "${calc:'5 / (${env.dim} + 5)'}"}
    grid: *widths
  offline_sup: {set: &sup {algo: knn_offline, seeds: 6, sampling.metrics: [sup_error]}}
  online_sup: {set: {<<: *sup, algo: knn_online}}
  offline_cauchy: {set: &cauchy {algo: knn_offline, env.tails: cauchy, seeds: 6}}
  online_cauchy: {set: {<<: *cauchy, algo: knn_online}}
claims:
  - &offline
    title: Offline mean error falls as T^(−1/(d+2))·ln T
    source: Zhao and Lai, Theorem 2
    arms: offline
    controls: offline_slow_k
    metric: mean_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
    assumes: [ZL1, ZL3]
    no_near_miss: Over these sizes the bound's logarithm hides a rate of T^(−1/(d+3)).
    known:
      - arms: offline_slow_k
        verdict: [slower, inconclusive]
        reason: Its interval reaches the slope of the bound with its logarithm on some base seeds.
  - &offline_worst
    title: On the worst wave, offline mean error falls as T^(−1/(d+2)), with no logarithm
    source: Zhao and Lai, Theorem 2, whose logarithm we drop
    arms: offline_waves
    controls: offline_large_k
    metric: pair_error
    exponent: -1 / (env.dim + 2)
    worst_over: env.width
    # A wider wave would break the bound on rewards that the members share.
    class_ends: {env.width: 1}
    assumes: [ZL1, ZL3]
    no_near_miss: >-
      In the tails the neighbours lie to one side. That error fades faster than the rate, and at
      these sizes steepens every slope by 0.05 or more, which hides a rate of T^(−1/(d+3)).
    known:
      arms: offline_large_k
      verdict: inconclusive
      reason: The tails steepen its slope from −1/6 to the band's edge.
  - <<: *offline
    title: Online mean error falls as T^(−1/(d+2))·ln T
    source: Zhao and Lai, Theorem 4
    arms: online
    controls: online_slow_k
    # The method starts from Q = 0. Sizes count once its window holds 128 steps.
    fit_where: (1 - env.gamma ** ((env.dim + 2) / (env.dim + 3))) * size >= 128
    known:
      arms: online_slow_k
      verdict: [inconclusive, within_log]
      reason: Its error falls about as 1/k, which over these sizes is the slope of the bound with its logarithm.
  - <<: *offline_worst
    title: On the worst wave, online mean error falls as T^(−1/(d+2)), with no logarithm
    source: Zhao and Lai, Theorem 4, whose logarithm we drop
    arms: online_waves
    controls: online_large_k
    known: []
observations:
  - &outside
    title: The sup error over a wide region does not follow
    arms: [offline_sup, online_sup]
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    log_power: 1
  - <<: *outside
    title: Heavy tails, outside Assumption 3
    arms: [offline_cauchy, online_cauchy]
    metric: mean_error
quick:
  set: {seeds: 2, sampling.sizes: [2048, 4096, 8192]}
  arms:
    offline_waves: &few {grid: {env.width: [1, 0.25]}}
    online_waves: *few
    offline_large_k: *few
    online_large_k: *few
