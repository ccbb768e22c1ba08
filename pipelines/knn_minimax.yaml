title: The offline rate is tight on a hard instance
about: >-
  With next states that ignore the state and action, Q learning is regression, and a cone-shaped
  reward is no smoother than the theorem assumes. The offline method should then show the minimax
  exponent itself, and nothing faster.
set:
  env: cone
  algo: knn_offline
  sampling.metrics: [sup_error]
arms:
  offline:
    set: {seeds: 64, sampling.sizes: "${powers:10,18}"}
    grid: {env.dim: [1, 2]}
  fixed_k:
    set: {seeds: 6, algo.k: 8, sampling.sizes: "${powers:10,18}"}
    grid: {env.dim: [1, 2]}
  every_dimension:
    set: {seeds: 8, sampling.sizes: "${powers:10,16}"}
    grid: {env.dim: [1, 2, 3, 4, 5, 6]}
claims:
  - title: The offline slope is within 0.03 of −1/(d+2)
    source: Zhao and Lai, section VI-B
    arms: offline
    controls: fixed_k
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    bound: tight
    within: 0.03
    half_width: 0.02
observations:
  - title: The exponent against the dimension
    arms: every_dimension
    metric: sup_error
    exponent: -1 / (env.dim + 2)
    bound: tight
    panels: []
    slopes_against: env.dim
quick:
  set: {seeds: 2, sampling.sizes: [512, 1024, 2048]}
  grid: {env.dim: [1, 2]}
