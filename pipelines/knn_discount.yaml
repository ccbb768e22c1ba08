title: How the error grows with the horizon 1/(1−γ)
about: >-
  Where actions tie, the maximum of their noisy values is too high at every step, and that bias adds
  up over the horizon. So this takes the hardest gap between two actions, at one T. The paper bounds
  the growth, and leaves open whether its exponents are needed. The controls shrink k by √(1−γ),
  which adds a quarter to the exponent. Q* itself grows as 1/(1−γ), and so does the error of a learner
  that ignores the future. No slope tells that from the offline method, so the level is checked too.
set:
  env: tied
  env.dim: 1
  seeds: auto
  max_seeds: 48
  sampling.sizes: [262144]
  sampling.metrics: [sup_error, mean_error]
grid:
  env.gamma: [0.9, 0.95, 0.98, 0.99, 0.995]
  env.gap: [0, 0.03, 0.5]
arms:
  offline: {set: {algo: knn_offline}}
  offline_small_k: {set: {algo: knn_offline, algo.k_scale: &less "${calc:'sqrt(1 - ${env.gamma})'}"}}
  online: {set: {algo: knn_online}}
  online_small_k: {set: {algo: knn_online, algo.k_scale: *less}}
  myopic: {set: {algo: knn_offline, algo.gamma: 0}, grid: {env.gap: [0]}}
claims:
  - &offline
    title: Offline sup error grows at most as 1/(1−γ)
    source: Zhao and Lai, Theorem 1
    arms: offline
    controls: offline_small_k
    metric: sup_error
    axis: 1 / (1 - env.gamma)
    worst_over: env.gap
    class_ends: {env.gap: 0}
    exponent: 1
    assumes: [ZL1, ZL2]
  - &online
    <<: *offline
    title: Online sup error grows at most as (1−γ)^(−(d+3)/(d+2))
    source: Zhao and Lai, Theorem 3
    arms: online
    controls: online_small_k
    exponent: (env.dim + 3) / (env.dim + 2)
  # The sup also has noise of its own, which the horizon does not multiply. The mean has far less.
  - <<: *offline
    title: "The offline method needs that exponent: its mean error grows as 1/(1−γ)"
    source: our derivation
    metric: mean_error
    bound: tight
  - <<: *online
    title: "The online method needs that exponent: its mean error grows as (1−γ)^(−(d+3)/(d+2))"
    source: our derivation
    metric: mean_error
    bound: tight
    known:
      - verdict: [inconclusive, matches]
        reason: The slope is in the band, but on most base seeds that of the longest horizons is not.
  - &level
    title: Where actions tie, the offline sup error is within T^(−1/(d+2))/(1−γ)
    source: our derivation, as Zhao and Lai's (26) with a constant of 1 and no logarithm
    arms: offline
    controls: myopic
    only: env.gap == 0
    metric: sup_error
    axis: 1 / (1 - env.gamma)
    at_most: size ** (-1 / (env.dim + 2)) / (1 - env.gamma)
  - <<: *level
    title: Where actions tie, the online sup error is within T^(−1/(d+2))·(1−γ)^(−(d+3)/(d+2))
    source: our derivation, as Zhao and Lai's (32) with a constant of 1 and no logarithm
    arms: online
    at_most: (size * (1 - env.gamma) ** (env.dim + 3)) ** (-1 / (env.dim + 2))
observations:
  - title: With a clear best action, the error grows more slowly
    arms: [offline, online]
    only: env.gap == 0.5
    metric: sup_error
    axis: 1 / (1 - env.gamma)
quick:
  set: {seeds: 2, sampling.sizes: [4096]}
  grid: {env.gamma: [0.5, 0.7, 0.9], env.gap: [0, 0.5]}
