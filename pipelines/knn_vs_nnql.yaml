title: NNQL's rate, and Zhao and Lai's methods against it
about: >-
  NNQL's error has three parts: a bias in proportion to the net's spacing h, noise, and its start from
  q = 0, which falls as 1/rounds. With the h of its bound only the bias falls as slowly as
  T^(−1/(d+3)), so the waves are set to show it: quiet rewards, γ = 0.2, and nets coarse enough that the
  start is a tenth of the bias or less. Each size is one at which 1/h is whole, so the error has no jumps.
  The wide controls shrink h too slowly, by a quarter of the exponent. The fine nets have
  h ∝ T^(−1/(d+2)), and noisy rewards. The three methods also meet the same trajectories of the control
  problem, NNQL with a constant near its best, and the other two with the paper's k and β untuned.
set:
  env: control
  seeds: auto
  max_seeds: 48
  sampling.sizes: ${powers:12,17}
  sampling.metrics: [sup_error, seconds]
grid:
  env.dim: [1, 2]
arms:
  # Each scale gives 6 cells a side at the first size, and each later size a whole number of them.
  line:  # 6, 7, 8, 10, 12, 14 cells
    set:
      <<: &waves
        {env: waves, env.gamma: 0.2, env.noise: 0, algo: nnql, sampling.metrics: [pair_error, sup_error]}
      algo.bandwidth_exponent: 0.25
      algo.bandwidth_scale: 1.131
      sampling.sizes: [5184, 9604, 16384, 40000, 82944, 153664]
    grid: &line
      env.dim: [1]
      env.width: [1, 0.25, 0.2, 0.16667, 0.125, 0.1, 0.08333, 0.0625]
  line_wide:  # 6, 7, 8, 10, 12 cells
    set:
      <<: *waves
      algo.bandwidth_exponent: 0.1875
      algo.bandwidth_scale: 0.701
      sampling.sizes: [5184, 11795, 24044, 79042, 209006]
    grid: *line
  line_fine:  # 6, 7, 8, 10, 12, 14 cells
    set:
      <<: *waves
      env.noise: 0.5
      algo.bandwidth_exponent: 0.3333
      algo.bandwidth_scale: 1.485
      sampling.sizes: [1728, 2744, 4096, 8000, 13824, 21952]
    grid: *line
  square:  # 6, 7, 8, 9, 10 cells
    set:
      <<: *waves
      algo.bandwidth_exponent: 0.2
      algo.bandwidth_scale: 0.961
      sampling.sizes: [15552, 33614, 65536, 118098, 200000]
    grid: &square
      env.dim: [2]
      env.width: [1, 0.33333, 0.25, 0.2, 0.16667, 0.125, 0.1]
  square_wide:  # 6, 7, 8, 9 cells
    set:
      <<: *waves
      algo.bandwidth_exponent: 0.15
      algo.bandwidth_scale: 0.620
      sampling.sizes: [15552, 43461, 105855, 232128]
    grid: *square
  square_fine:  # 6, 7, 8, 9, 10 cells
    set:
      <<: *waves
      env.noise: 0.5
      algo.bandwidth_exponent: 0.25
      algo.bandwidth_scale: 1.345
      sampling.sizes: [10368, 19208, 32768, 52488, 80000]
    grid: *square
  offline: {set: {algo: knn_offline}}
  online: {set: {algo: knn_online}}
  nnql: {set: {algo: nnql, sampling.sizes: &long "${powers:12,20}"}}
  nnql_fixed_bandwidth: {set: {algo: nnql, algo.bandwidth: 0.5, sampling.sizes: *long}}
  nnql_scaled:
    set: {algo: nnql, sampling.sizes: [131072]}
    grid: {algo.bandwidth_scale: [0.03125, 0.0625, 0.125, 0.25, 0.5, 1]}
claims:
  - &worst
    title: NNQL's worst sup error falls as T^(−1/(d+3)), with no logarithm
    source: &quoted Shah and Xie, Corollary 1, as quoted in Zhao and Lai, (35)
    arms: [line, square]
    controls: [line_wide, square_wide]
    metric: sup_error
    worst_over: env.width
    class_ends: {env.width: 1}  # a wider wave is the same ramp
    exponent: -1 / (env.dim + 3)
    assumes: [ZL1, ZL2]
  - <<: *worst
    title: "With that bandwidth it is no faster: its worst mean error falls as T^(−1/(d+3))"
    source: our derivation
    controls: [line_wide, square_wide, line_fine, square_fine]
    metric: pair_error
    bound: tight
  - <<: *worst
    title: With h ∝ T^(−1/(d+2)), NNQL's worst mean error has the minimax rate too
    source: our derivation
    arms: [line_fine, square_fine]
    controls: [line, square]
    metric: pair_error
    exponent: -1 / (env.dim + 2)
    known:
      - arms: square
        verdict: [inconclusive, slower]
        reason: Not caught on most base seeds. Its slope lies on the band's edge.
  - title: NNQL's sup error falls as T^(−1/(d+3)), on the control problem at γ = 0.9
    source: *quoted
    arms: nnql
    controls: nnql_fixed_bandwidth
    metric: sup_error
    exponent: -1 / (env.dim + 3)
    log_power: 1
    assumes: [ZL1, ZL2]
    no_near_miss: The bound's logarithm would hide one, and this problem is easier than the worst.
    known:
      only: env.dim == 2
      verdict: [inconclusive, within_log]
      reason: The net has only 2 to 5 cells a side, so the error falls in jumps.
observations:
  - title: Sup error, against NNQL's on the same data
    source: Zhao and Lai, section VI-A
    arms: [offline, online]
    against: nnql
    only: size <= 2 ** 17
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
  set: {seeds: 2, sampling.sizes: [2048, 4096, 8192]}
  arms:
    line: &few {grid: {env.width: [1, 0.2]}}
    line_wide: *few
    line_fine: *few
    square: *few
    square_wide: *few
    square_fine: *few
    offline: &flat {grid: {env.dim: [1]}}
    online: *flat
    nnql: *flat
    nnql_fixed_bandwidth: *flat
    nnql_scaled: {grid: {env.dim: [1], algo.bandwidth_scale: [0.125, 0.5]}}
