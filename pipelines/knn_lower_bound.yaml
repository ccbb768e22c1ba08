title: No estimator beats the minimax rate on its worst wave
about: >-
  The lower bound speaks of every estimator, so a study can only look for one that breaks it. This
  tries seven on a line, each on its own worst wave. As in the paper's construction the problem is
  close to regression: γ = 0.2, which also keeps a start from q = 0 from passing for speed. The
  controls are spared one of the bound's premises, and are tuned for T^(−5/12), a quarter faster. One
  meets a single flat problem, with the k of large_k. The other is told the rewards without noise.
set:
  env: waves
  env.dim: 1
  env.gamma: 0.2
  algo: knn_offline
  seeds: auto
  max_seeds: 48
  sampling.sizes: ${powers:11,16}
  sampling.metrics: [sup_error]
grid:
  env.width: [1, 0.25, 0.0625, 0.0156]
arms:
  offline: {}
  small_k: {set: {algo.k_exponent: 0.5}}
  large_k: {set: &large {algo.k_exponent: 0.8333, algo.k_scale: 0.25}}
  auto_k: {set: {algo.k: auto}}
  online: {set: {algo: knn_online}}
  # Both nets start with about ten cells, where bias and noise are of one size. A much finer one would
  # start far above the bound, and could fall faster for a while without breaking it.
  nnql: {set: {algo: nnql, algo.bandwidth_scale: 0.5}}
  nnql_fine: {set: {algo: nnql, algo.bandwidth_scale: 1, algo.bandwidth_exponent: 0.3333}}
  flat_problem: {set: *large, grid: {env.width: [0.00001]}}
  told_rewards: {set: {env.noise: 0, algo.k_exponent: 0.5833, algo.k_scale: 2}}
claims:
  - title: The worst sup error falls no faster than (ln T / T)^(1/(d+2))
    source: Zhao and Lai, (36)
    controls: [flat_problem, told_rewards]
    metric: sup_error
    worst_over: env.width
    class_ends: {env.width: 1}  # a wider wave is the same ramp
    exponent: -1 / (env.dim + 2)
    log_power: 1 / (env.dim + 2)
    bound: lower
    assumes: [ZL1, ZL2]
    known:
      - arms: [offline, online, nnql_fine]
        verdict: [matches, within_bound, inconclusive]
        reason: These come near the bound, and their intervals cross the band's bottom on some base seeds.
      - arms: flat_problem
        verdict: [faster, inconclusive]
        reason: Its interval reaches the band's bottom on some base seeds.
quick:
  set: {seeds: 2, sampling.sizes: [512, 1024, 2048]}
  grid: {env.width: [1, 0.0625]}
