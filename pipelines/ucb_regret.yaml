title: Regret of value iteration with a bonus
about: >-
  Algorithm 2 on linear MDPs by gap, with regret computed from the model and judged on the worst gap.
  The theory's β is c·dH·√log(2dKH/p), with c unspecified. Here β = dH/2 unless an arm says otherwise,
  so the bound is claimed without a logarithm. Worse actions are played until their extra bonus is
  down to the gap. That costs most, 0.16·Hβ√(dK), at a gap of 0.94·β√(d/K). Before that the clip at H
  hides even the largest gap, at a cost of order dH²β², so every point has K ≥ 16·dH²β². The near
  misses explore with chance k^(−1/3), which costs K^(2/3), or let β grow by a quarter of a power too
  much in d or H. A lock then shows that the bonus explores where dithering cannot.
set:
  env: linear_gap
  algo: lsvi_ucb_compiled
  algo.beta: ${calc:'${env.dim} * ${env.horizon} / 2'}
  seeds: auto
  max_seeds: 48
  sampling.metrics: [regret]
  sampling.sizes: ${powers:12,17}
arms:
  linear:
    grid: {env.gap: [1, 0.25, 0.18, 0.125, 0.088, 0.0625, 0.044, 0.031, 0.022, 0.0156, 0.011]}
  falling_epsilon:
    set: {algo.beta: 0, algo.epsilon: 1, algo.epsilon_exponent: "${calc:'1 / 3'}"}
    grid: {env.gap: [1, 0.25, 0.0625]}
  theory_beta:
    set:  # c = 1 and p = 0.05
      env.dim: 2
      algo.beta: ${calc:'${env.dim} * ${env.horizon} * sqrt(log(40 * ${env.dim} * 2 ** 19 * ${env.horizon}))'}
      sampling.sizes: ${powers:16,19}
    grid: {env.gap: [1, 0.125, 0.088, 0.0625, 0.044, 0.031, 0.022]}
  by_dimension:
    set: &once {sampling.sizes: [65536]}
    grid:
      env.dim: [4, 6, 8, 10]
      env.gap: [1, 0.18, 0.125, 0.088, 0.0625, 0.044, 0.031, 0.022, 0.0156]
  by_horizon:
    set: *once
    grid:
      env.horizon: &horizons [2, 3, 4]
      env.gap: [1, 0.125, 0.088, 0.0625, 0.044, 0.031, 0.022, 0.0156]
  # These two meet the usual β at their last point, so they need no more episodes.
  wider_in_dimension:
    set: {<<: *once, algo.beta: "${calc:'10 * (${env.dim} / 10) ** 1.25'}"}
    grid: {env.dim: [4, 6, 10], env.gap: [0.18, 0.125, 0.0625, 0.044, 0.022, 0.0156]}
  wider_in_horizon:
    set: {<<: *once, algo.beta: "${calc:'8 * (${env.horizon} / 4) ** 1.25'}"}
    grid: {env.horizon: *horizons, env.gap: [0.088, 0.0625, 0.044, 0.022, 0.0156]}
  # A chance of 0.9 takes 36 seeds to show, and auto would stop at seeds that all give 1.
  optimism:
    set: &optimism
      algo: lsvi_ucb
      algo.beta: ${calc:'${env.dim} * ${env.horizon} * sqrt(log(40 * ${env.dim} * 1024 * ${env.horizon}))'}
      seeds: 48
      sampling.metrics: [optimism]
      sampling.sizes: [1024]
  one_deviation:
    set: {<<: *optimism, algo.beta: 0.5}
  optimism_by_beta:
    set: {<<: *optimism, seeds: 12}
    grid: {algo.beta: [0.25, 0.5, 1, 2, 4]}
  lock:
    set: &lock {env: linear_lock, env.horizon: 5, algo.beta: null, sampling.sizes: "${powers:8,14}"}
  kernel_lock:
    set: {<<: *lock, algo: kernel_ucb_compiled}
  lock_dithering:
    set: {<<: *lock, algo.beta: 0, algo.epsilon: 0.1}
  smooth_kernel:
    set: {algo: kernel_ucb_compiled, env: kernel_mdp_finite, algo.beta: null, sampling.sizes: "${powers:8,14}"}
claims:
  - &root
    title: On the worst gap, regret grows as √K
    source: Long and Han's rate (73)
    arms: [linear, theory_beta]
    controls: falling_epsilon
    metric: regret
    exponent: 1 / 2
    worst_over: env.gap
    class_ends: {env.gap: 1}
    assumes: [linear_mdp]
    known:
      verdict: [within_bound, inconclusive]
      reason: The slope is the claimed one, but at 48 seeds its interval may cross the band's top.
  - <<: *root
    title: On the worst gap, regret grows as d^(3/2)
    arms: by_dimension
    controls: wider_in_dimension
    axis: env.dim
    exponent: 3 / 2
  - <<: *root
    title: On the worst gap, regret grows as H²
    arms: by_horizon
    controls: wider_in_horizon
    axis: env.horizon
    exponent: 2
  - title: With the theory's β, Q stays above Q* everywhere and throughout, in 9 runs of 10
    source: Long and Han's inequality (72)
    arms: optimism
    controls: one_deviation
    metric: 1
    at_most: optimism
    quantile: 0.9
    assumes: [linear_mdp]
  - title: On one lock, or one smooth problem, regret stays within √K
    source: Long and Han's rate (73), which we extend to the kernel bonus
    arms: [lock, kernel_lock, smooth_kernel]
    controls: lock_dithering
    no_near_miss: On one problem regret levels off, so a slightly wrong learner stays within √K too.
    metric: regret
    exponent: 1 / 2
    assumes: [linear_mdp or rkhs_mdp]
    # H bonuses of H/√n each hide a gap near 1 until n is about H⁴. Regret is linear until then.
    fit_where: size >= env.horizon ** 4
    known:
      verdict: slower
      arms: smooth_kernel
      reason: Its gaps are small, and 2^14 episodes have not resolved them. In a longer run the slope passes 1/2 near 2^17.
observations:
  - title: The share of 1,024 episodes after which (72) held, against β
    arms: optimism_by_beta
    metric: optimism
    axis: algo.beta
    fit: false
quick:
  set: {seeds: 2, sampling.sizes: [8, 16, 32]}
  arms:
    linear: &two {grid: {env.gap: [1, 0.5]}}
    falling_epsilon: *two
    theory_beta: *two
    by_dimension: &by_dimension {set: {sampling.sizes: [32]}, grid: {env.dim: [2, 4], env.gap: [1, 0.5]}}
    wider_in_dimension: *by_dimension
    by_horizon: &by_horizon {set: {sampling.sizes: [32]}, grid: {env.horizon: [2, 3], env.gap: [1, 0.5]}}
    wider_in_horizon: *by_horizon
    optimism_by_beta: {set: {sampling.sizes: [32]}}
