title: How the error grows with the horizon 1/(1−γ)
about: >-
  At one fixed T, no learner with bounded values can do worse than 1/(1−γ), so the theorems'
  exponents could not be failed there. The claims therefore raise T with the horizon, as the
  paper's sample complexities (27) and (33) do, and look at the error times T^(1/(d+2)). The
  observations keep T fixed and ask whether the exponents are tight, which the paper leaves open.
set:
  env: control
  env.dim: 1
  seeds: 10
  sampling.metrics: [sup_error]
grid:
  env.gamma: [0.5, 0.7, 0.8, 0.9, 0.95]
arms:
  offline:
    set: &offline
      algo: knn_offline
      sampling.sizes: ["${calc:'ceil(128 / (1 - ${env.gamma}) ** 3)'}"]
  offline_fixed_k:
    set: {<<: *offline, algo.k: 8}
  online:
    set: &online
      algo: knn_online
      sampling.sizes: ["${calc:'ceil(16 / (1 - ${env.gamma}) ** 4)'}"]
  online_fixed_k:
    set: {<<: *online, algo.k: 8}
  offline_fixed_T:
    set: {algo: knn_offline, sampling.sizes: [524288]}
    grid: &up_to_099 {env.gamma: [0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99]}
  online_fixed_T:
    set: {algo: knn_online, sampling.sizes: [524288]}
    grid: *up_to_099
claims:
  - title: Offline error grows at most as 1/(1−γ)
    source: Zhao and Lai, Theorem 1
    arms: offline
    controls: offline_fixed_k
    metric: sup_error * size ** (1 / 3)
    axis: 1 / (1 - env.gamma)
    exponent: 1
    no_learning: 2
  - title: Online error grows at most as (1−γ)^(−(d+3)/(d+2))
    source: Zhao and Lai, Theorem 3
    arms: online
    controls: online_fixed_k
    metric: sup_error * size ** (1 / 3)
    axis: 1 / (1 - env.gamma)
    exponent: (env.dim + 3) / (env.dim + 2)
    no_learning: 2.33
observations:
  - title: Is the offline exponent tight?
    figure: fixed_T
    arms: offline_fixed_T
    metric: sup_error
    axis: 1 / (1 - env.gamma)
    exponent: 1
    bound: tight
  - title: Is the online exponent tight?
    figure: fixed_T
    arms: online_fixed_T
    metric: sup_error
    axis: 1 / (1 - env.gamma)
    exponent: (env.dim + 3) / (env.dim + 2)
    bound: tight
quick:
  set: {seeds: 2, sampling.sizes: [4096]}
  grid: {env.gamma: [0.5, 0.7, 0.9]}
