title: The error against k and β
about: >-
  The paper's k balances two terms: noise, which falls as k^(−1/2), and bias, which grows with the
  neighbourhoods' radius, as k^(1/d). The claims test each at one size on a line, with c times the
  paper's k. The controls take c^(3/4) or c^(5/4) times it. The observations show how far the paper's
  k and β, marked by dotted lines, are from the best choice on the control problem.
set:
  env: control
  seeds: auto
  max_seeds: 48
  sampling.sizes: [16384]
  sampling.metrics: [sup_error, mean_error]
grid:
  env.dim: [1, 2]
arms:
  offline:
    set: {algo: knn_offline}
    grid: &exponents {algo.k_exponent: [0.2, 0.3, 0.4, 0.5, 0.6, 0.667, 0.75, 0.85]}
  online:
    set: {algo: knn_online}
    grid: *exponents
  online_window:
    set: {algo: knn_online}
    grid: {algo.beta: [0.2, 0.5, 0.7, 0.85, 0.92, 0.96, 0.98, 0.99, 0.996]}
  # Noise is the same on every wave. The gap is wide, so that the maximum adds no bias.
  offline_noise:
    set: &loud
      env: waves
      env.noise: 1
      env.gap: 4
      algo: knn_offline
      sampling.sizes: [8192]
      sampling.metrics: [pair_error]
    grid: &few {env.dim: [1], algo.k_scale: [0.03125, 0.0625, 0.125, 0.25]}
  offline_noise_fewer:
    set: {<<: *loud, algo.k_exponent: &fewer "${calc:'2 / 3 - log(${algo.k_scale} * 32) / log(8192) / 4'}"}
    grid: *few
  online_noise: {set: {<<: *loud, algo: knn_online}, grid: *few}
  online_noise_fewer: {set: {<<: *loud, algo: knn_online, algo.k_exponent: *fewer}, grid: *few}
  offline_bias:
    set: &quiet {<<: *loud, env.noise: 0, env.phase: 0.5}
    grid: &many
      env.dim: [1]
      algo.k_scale: [0.25, 0.5, 1]
      env.width: [0.125, 0.0625, 0.03125, 0.015625, 0.0078125]
  offline_bias_more:
    set: {<<: *quiet, algo.k_exponent: &more "${calc:'2 / 3 + log(${algo.k_scale}) / log(8192) / 4'}"}
    grid: *many
  online_bias: {set: {<<: *quiet, algo: knn_online}, grid: *many}
  online_bias_more: {set: {<<: *quiet, algo: knn_online, algo.k_exponent: *more}, grid: *many}
claims:
  - &term
    title: Where noise leads, the mean error falls as k^(−1/2)
    source: our derivation, from Zhao and Lai's Lemmas 3 and 4
    arms: [offline_noise, online_noise]
    controls: [offline_noise_fewer, online_noise_fewer]
    metric: pair_error
    axis: algo.k_scale
    x_label: k, as a multiple of the paper's
    exponent: -1 / 2
    bound: tight
    assumes: [ZL1, ZL2]
  - <<: *term
    title: Where bias leads, the worst mean error grows as k^(1/d)
    source: our derivation, from Zhao and Lai's Lemmas 5 and 6
    arms: [offline_bias, online_bias]
    controls: [offline_bias_more, online_bias_more]
    worst_over: env.width
    exponent: 1 / env.dim
observations:
  - title: The exponent of k
    arms: [offline, online]
    metric: [sup_error, mean_error]
    axis: algo.k_exponent
    scale: linear
    fit: false
    mark: 2 / (env.dim + 2)
  - title: The share of the past that the online window holds
    arms: online_window
    metric: [sup_error, mean_error]
    axis: 1 - algo.beta
    fit: false
    mark: 1 - env.gamma ** ((env.dim + 2) / (env.dim + 3))
quick:
  set: {seeds: 2, sampling.sizes: [2048]}
  grid: {env.dim: [1]}
  arms:
    offline_bias: &some {grid: {env.width: [0.125, 0.03125]}}
    offline_bias_more: *some
    online_bias: *some
    online_bias_more: *some
