title: The fitted reward algorithm beside its two bounds
about: >-
  The bounds (136) and (138) are for the worst reward in the unit ball. Two rewards are tried. "Own"
  is fixed and has norm 1: four random kernel bumps at each step of the walk, and one on the sphere.
  "Hidden" is the one that matters most to some policy among those of L²(ν) norm n^(−1/2). It shrinks
  with n, so it tests (136) and verifies no upper bound. The walk starts near a pole, so much
  of what uniform sampling asks about is out of reach. The near miss for the fit uses n^(3/4) samples,
  and the network's control stops at 64. The control for (136) sees almost no noise.
set:
  algo: fitted_reward
  sampling: reward_queries
  seeds: auto
  max_seeds: 48
arms:
  optimised:
    set: &walk
      env: sphere_walk
      env.turns: 8
      env.cap: 0.5
      env.horizon: 3
      sampling.sizes: "${powers:6,14,2}"
  uniform:
    set: {<<: *walk, sampling/design: uniform, sampling.design.shared: false}
  optimised_hidden:
    set: {<<: *walk, sampling.reward: hidden}
  uniform_hidden:
    set: {<<: *walk, sampling.reward: hidden, sampling/design: uniform, sampling.design.shared: false}
  few_samples:
    set: {<<: *walk, algo.max_samples: 64}
  fewer_samples:
    set: {<<: *walk, algo.samples_exponent: 0.75}
  little_noise:
    set: {<<: *walk, sampling.reward: hidden, sampling.noise: 0.001}
  constant_kernel:
    set:
      env: sphere_bandit
      +kernel@sampling.kernel: gaussian
      sampling.kernel.alpha: 1.0e-12
      sampling.bounds: false
      sampling.metrics: [l2_error]
      sampling.sizes: ${powers:5,11,2}
    grid: {env.dim: [3, 10]}
  sphere:
    set: {env: sphere_bandit, sampling.sizes: "${powers:5,11,2}"}
    grid: {env.dim: [3, 10]}
  sphere_hidden:
    set: {env: sphere_bandit, sampling.sizes: "${powers:4,10,2}", sampling.reward: hidden}
    grid: {env.dim: [3, 10]}
  network:
    set: &network
      env: sphere_bandit
      kernel@env.kernel: random_feature
      algo.space: barron
      sampling.sizes: "${powers:5,11,2}"
      sampling.bounds: false
  network_few_samples:
    set: {<<: *network, algo.max_samples: 64}
  fqi_optimised:
    set: {algo: fqi, env: linear_mdp, sampling: optimised, seeds: 12, sampling.sizes: "${powers:6,12,2}"}
  fqi_uniform:
    set: {algo: fqi, env: linear_mdp, sampling: generative_horizon, seeds: 12, sampling.sizes: "${powers:6,12,2}"}
claims:
  - title: The fit (139) is within n^(−1/4) in L²(ν)
    source: our own reading of the ε in Long and Han's (138), who state no rate for the fit
    arms: [optimised, uniform, sphere, network]
    controls: [fewer_samples, constant_kernel, network_few_samples]
    metric: l2_error
    exponent: -1 / 4
    panels: []
    known:
      - arms: sphere
        only: env.dim == 10
        verdict: inconclusive
        reason: In ten dimensions the slope lies at the top of the band, and 48 seeds do not decide.
      - arms: constant_kernel
        only: env.dim == 10
        verdict: [inconclusive, slower]
        reason: Not caught on most base seeds. In ten dimensions its slope is as steep as the real fit's.
  - title: The loss is at most twice the fit's error in the Π-norm
    source: our own derivation, from Long and Han's Definition 2
    arms: [optimised, uniform, optimised_hidden, uniform_hidden]
    metric: suboptimality
    at_most: 2 * pi_error
  - title: That error, and so the loss, falls at least as fast as HΔ(n^(−1/4))
    source: Long and Han's rate (138)
    arms: optimised
    controls: few_samples
    no_near_miss: One fixed reward is easier than the bound by more than a near miss would lose.
    metric: pi_error / upper_bound
    exponent: 0
  - title: On the hidden reward, the mean error in J* is at least Δ/12
    source: Long and Han's inequality (136)
    arms: [optimised_hidden, uniform_hidden, sphere_hidden]
    controls: little_noise
    metric: lower_bound
    at_most: value_error
    average: arithmetic
  - title: Against its own hidden reward, optimised sampling leaves less error than uniform sampling
    source: our own comparison, for Long and Han's Algorithm 4
    arms: optimised_hidden
    against: uniform_hidden
    metric: pi_error
  - title: It does so on the walk's own reward too, which it is not chosen for
    source: our own conjecture
    arms: optimised
    against: uniform
    metric: pi_error
    known:
      verdict: [inconclusive, fails]
      reason: The two are about level. Optimised sampling guards against the worst reward, not a given one.
observations:
  - title: On the walk, the loss beside (138) without its constant
    arms: [optimised, uniform]
    metric: [suboptimality, upper_bound]
    fit: false
  - title: Optimised against uniform sampling for fitted Q-iteration
    arms: fqi_optimised
    against: fqi_uniform
    metric: sup_error
  - title: On the sphere, with its own reward
    arms: sphere
    metric: [suboptimality, upper_bound]
    fit: false
  - title: On the sphere, with the hidden reward
    arms: sphere_hidden
    metric: [suboptimality, value_error, lower_bound, upper_bound]
    fit: false
  - title: The maximiser's own error is small beside the fit's
    arms: [sphere, sphere_hidden, network]
    metric: maximiser_error
    at_most: pi_error / 10
quick:
  set: {seeds: 2, sampling.sizes: [16, 32, 64]}
  arms:
    optimised: &coarse {set: {env.turns: 4}}
    uniform: *coarse
    optimised_hidden: *coarse
    uniform_hidden: *coarse
    few_samples: *coarse
    fewer_samples: *coarse
    little_noise: *coarse
    constant_kernel: {grid: {env.dim: [3]}}
    sphere: {grid: {env.dim: [3]}}
    sphere_hidden: {grid: {env.dim: [3]}}
