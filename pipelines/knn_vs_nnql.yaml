title: Zhao and Lai's methods against NNQL
about: >-
  The three methods on the same trajectories of the control problem. NNQL's bandwidth shrinks with
  T as its bound asks, with a constant near the best for this problem; the other two use the
  paper's k and β untuned. The controls keep the bandwidth fixed, so their bias never goes.
set:
  env: control
  seeds: 8
  sampling.sizes: ${powers:12,20}
  sampling.metrics: [sup_error, seconds]
grid:
  env.dim: [1, 2]
arms:
  offline: {set: {algo: knn_offline}}
  online: {set: {algo: knn_online}}
  nnql: {set: {algo: nnql}}
  nnql_fixed_bandwidth: {set: {algo: nnql, algo.bandwidth: 0.5}}
  # At γ = 0.9 and d = 2 the net has only 2 to 5 cells a side, so the error falls in jumps.
  nnql_short_horizon: {set: {algo: nnql, env.gamma: 0.5}}
  nnql_short_horizon_fixed: {set: {algo: nnql, env.gamma: 0.5, algo.bandwidth: 0.25}}
  nnql_scaled:
    set: {algo: nnql, sampling.sizes: [1048576]}
    grid: {algo.bandwidth_scale: [0.03125, 0.0625, 0.125, 0.25, 0.354, 0.5, 0.707, 1]}
claims:
  - &rate
    title: NNQL's sup error falls as T^(−1/(d+3)), at γ = 0.9
    source: Shah and Xie, Corollary 1, as quoted in Zhao and Lai, (35)
    arms: nnql
    controls: nnql_fixed_bandwidth
    metric: sup_error
    exponent: -1 / (env.dim + 3)
    log_power: 1
    assumes: [ZL1, ZL2]
  - <<: *rate
    title: NNQL's sup error falls as T^(−1/(d+3)), at γ = 0.5
    arms: nnql_short_horizon
    controls: nnql_short_horizon_fixed
observations:
  - title: Sup error, against NNQL's on the same data
    source: Zhao and Lai, section VI-A
    arms: [offline, online]
    against: nnql
    metric: sup_error
    reach: [0.3, 0.2, 0.1]
  - title: Time to learn
    arms: [offline, online, nnql]
    metric: seconds
    fit: false
  - title: NNQL's error against the constant in its bandwidth
    arms: nnql_scaled
    metric: sup_error
    axis: algo.bandwidth_scale
    fit: false
    mark: env.dim ** 2 / 8
quick:
  set: {seeds: 3, sampling.sizes: [2048, 4096, 8192]}
  grid: {env.dim: [1]}
  arms:
    nnql_scaled: {grid: {algo.bandwidth_scale: [0.125, 0.5]}}
