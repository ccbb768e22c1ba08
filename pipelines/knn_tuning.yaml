title: The error against k and β
about: >-
  The paper's choices, marked by dotted lines, balance bias against noise up to constants. This
  shows how far they are from the best choice at one size.
set:
  env: control
  seeds: 8
  sampling.sizes: [65536]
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
