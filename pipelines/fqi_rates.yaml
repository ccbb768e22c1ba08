title: Rates of fitted Q-iteration
about: >-
  Algorithm 1 with each function class, on MDPs whose Bellman images lie in that class. The paper's
  rates are for one regression, and are applied here to the whole algorithm. A kernel is judged on
  the worst of its eigenfunctions that vary with the state, where a constant kernel learns nothing.
  The near misses let the penalty fall so slowly that its bias has three quarters of the exponent.
set:
  algo: fqi
  seeds: auto
  max_seeds: 24
arms:
  # Without a penalty: the default one's bias, of order 1/n, would hide the noise at these sizes.
  linear:
    set: &linear {env: linear_mdp, algo.approximator.penalty: 0, max_seeds: 96, sampling.sizes: "${powers:7,15}"}
  linear_slow_penalty:
    set: {<<: *linear, algo.approximator.penalty: 0.1, algo.approximator.penalty_exponent: 0.375}
  misspecified:
    set: {<<: *linear, env.misspecification: 0.3}
  kernel:
    set: &kernel
      env: kernel_mode
      algo/approximator: kernel_ridge
      algo.approximator.kernel: ${env.kernel}
      sampling.sizes: ${powers:6,11}
      sampling.metrics: [l2_error]
      sampling.design.test_points: 256
    grid:
      kernel@env.kernel: &kernels [gaussian, ntk, laplacian]
      env.dim: [3]
      # Modes 0 and 1 hardly vary with the state. Their error is a penalty wearing off, fast
      # enough to hide a wrong exponent, so the family starts after them.
      env.mode: &modes [2, 5, 16]
  # In 20 dimensions the next 20 modes have about one eigenvalue, 0.012 or less, and are the hardest.
  many_dimensions:
    set: *kernel
    grid: {kernel@env.kernel: *kernels, env.dim: [20], env.mode: [2]}
  # n^(−1/2) stays above that eigenvalue at these sizes. A tenth of it starts there.
  small_penalty:
    set: &small_penalty {<<: *kernel, algo.approximator.penalty: 0.1}
    grid: &smooth_and_rough {env.dim: [20], env.mode: [2, 200]}
  one_regression:
    set: &one_regression {<<: *small_penalty, env.horizon: 1}
    grid: *smooth_and_rough
  random_feature:
    set: {<<: *kernel, kernel@env.kernel: random_feature}
    grid: {env.dim: [3, 20], env.mode: [2]}
  # k_π(z, z) is only 1/(2d). Scaling λ by as much is the same as scaling the kernel up to 1.
  random_feature_scaled:
    set:
      <<: *kernel
      kernel@env.kernel: random_feature
      env.noise: ${calc:'0.1 * sqrt(${algo.approximator.penalty})'}
      algo.approximator.penalty: ${calc:'0.5 / (${env.dim} + ${env.n_actions})'}
    grid: {env.dim: [3], env.mode: *modes}
  slow_penalty:
    set: {<<: *kernel, algo.approximator.penalty_exponent: 0.375}
    grid: {env.dim: [3], env.mode: [2, 5]}
  small_slow_penalty:
    set: {<<: *one_regression, algo.approximator.penalty_exponent: 0.375}
    grid: {env.dim: [20], env.mode: [2]}
  constant_kernel:
    set:
      env: kernel_mode
      algo/approximator: nystrom
      algo.approximator.rank: 1  # which is exact for this kernel
      algo.approximator.kernel.alpha: 1.0e-12
      sampling.sizes: ${powers:6,11}
      sampling.metrics: [l2_error]
    grid: {env.dim: [3, 20], env.mode: [2]}
  network:
    set: &network {env: barron_mdp, algo/approximator: network, sampling.sizes: "${powers:7,11}"}
    grid: &dimensions {env.dim: [3, 20]}
  # The bias of a penalty on |a|‖ω‖ lies between λ and √λ in order, so this falls as n^(−3/16) at
  # best. Ten times the usual penalty lifts it above the noise.
  network_slow_penalty:
    set: {<<: *network, env.dim: 3, algo.approximator.penalty: 0.1, algo.approximator.penalty_exponent: 0.1875}
  constant_for_network:
    set:
      <<: *network
      algo/approximator: light_nystrom
      algo.approximator.rank: 1
      algo.approximator.kernel.alpha: 1.0e-12
    grid: *dimensions
  width:
    set: &width
      env: barron_mdp
      env.n_bumps: 256
      algo: error_decomposition
      algo.varies: width
      algo.samples: 64
      algo.steps: 1  # only the best network is judged
      sampling.sizes: ${powers:2,6}
    grid: *dimensions
  width_capped:
    set: {<<: *width, env.dim: 3, algo.most_width: 4}
claims:
  - title: With linear features the L² error falls as n^(−1/2)
    source: our own derivation, of least squares under Long and Han's Definition 1
    arms: linear
    controls: [linear_slow_penalty, misspecified]
    metric: l2_error
    exponent: -1 / 2
    assumes: [linear_mdp]
  - title: With a kernel and λ ∝ n^(−1/2) the worst L² error falls as n^(−1/4)
    source: Long and Han's rate (76)
    arms: [kernel, many_dimensions, small_penalty, one_regression, random_feature, random_feature_scaled]
    controls: [slow_penalty, small_slow_penalty, constant_kernel]
    metric: l2_error
    exponent: -1 / 4
    worst_over: env.mode
    class_ends: {env.mode: 2}
    assumes: [rkhs_mdp]
    panels: [env.dim]
    known:
      - verdict: slower
        arms: [many_dimensions, random_feature]
        reason: >-
          A mode of eigenvalue μ keeps the error √μ·λ/(μ + λ), which predicts these slopes. At these
          sizes λ = n^(−1/2) exceeds the μ of every mode that varies with the state, so little is
          learned yet. That error is at most n^(−1/4)/2, so the bound is not contradicted.
      - verdict: [matches, inconclusive]
        arms: random_feature_scaled
        reason: The slope is in the band, but the curve bends on some base seeds.
      - verdict: inconclusive
        arms: small_penalty
        reason: >-
          The rough mode becomes the hardest. It is large on the next states and small under the design,
          so the step before inherits an error that does not fall. One regression has no such mismatch.
  - title: With a network the L² error falls as n^(−1/4)
    source: Long and Han's rate (91)
    arms: network
    controls: [network_slow_penalty, constant_for_network]
    metric: l2_error
    exponent: -1 / 4
    assumes: [barron_mdp]
  - title: The best network of width m comes within m^(−1/2) of Q*
    source: Long and Han's rate (89)
    arms: width
    controls: width_capped
    no_near_miss: It is about the best network, and not about a learner.
    metric: approximation_error
    exponent: -1 / 2
    assumes: [barron_mdp]
    known:
      - only: env.dim == 20
        verdict: slower
        reason: Up to 64 neurons are too few for the rate to show in 20 dimensions.
      - verdict: [within_bound, inconclusive]
        reason: The slope keeps the bound, but the curve bends on some base seeds.
observations:
  - title: Sup error and the greedy policy's loss, with linear features
    arms: [linear, misspecified]
    metric: [sup_error, suboptimality]
    fit: false
quick:
  set: {seeds: 2, sampling.sizes: [4, 8, 16]}
  arms:
    kernel: &small {grid: {env.dim: [3], env.mode: [2, 5]}}
    random_feature: *small
    random_feature_scaled: *small
    slow_penalty: *small
    constant_kernel: *small
    network: &three {grid: {env.dim: [3]}}
    constant_for_network: *three
    width: {<<: *three, set: &brief {algo.full_steps: 10}}
    width_capped: {set: *brief}
