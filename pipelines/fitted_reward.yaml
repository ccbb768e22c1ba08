title: The fitted reward algorithm beside its two bounds
about: >-
  The bounds (136) and (138) are for the worst reward in the unit ball. Two rewards are tried. "Own"
  is fixed and has norm 1: four random kernel bumps at each step of the walk, and one on the sphere.
  "Hidden" is the one that matters most to some policy among those of L²(ν) norm n^(−1/2). It shrinks
  with n, so it illustrates (136) and verifies no upper bound. The walk starts near a pole, so much
  of what uniform sampling asks about is out of reach.
set:
  algo: fitted_reward
  sampling: reward_queries
  seeds: 24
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
  sphere:
    set: &sphere {env: sphere_bandit, seeds: 12, sampling.sizes: "${powers:5,10}"}
    grid: {env.dim: [3, 10]}
  sphere_hidden:
    set: {<<: *sphere, sampling.reward: hidden}
    grid: {env.dim: [3, 10]}
  network:
    set: {<<: *sphere, algo.space: barron, kernel@env.kernel: random_feature}
  network_few_samples:
    set: {<<: *sphere, algo.space: barron, kernel@env.kernel: random_feature, algo.max_samples: 32}
claims:
  - title: The fit (139) is within n^(−1/4) in L²(ν)
    source: Long and Han, the ε of (138)
    arms: [optimised, uniform, sphere, network]
    controls: [few_samples, network_few_samples]
    metric: l2_error
    exponent: -1 / 4
  - title: The loss is at most twice the fit's error in the Π-norm
    source: Long and Han, Definition 2
    arms: [optimised, uniform, optimised_hidden, uniform_hidden]
    metric: suboptimality
    at_most: 2 * pi_error
    average: arithmetic
  - title: That error, and so the loss, falls at least as fast as HΔ(n^(−1/4))
    source: Long and Han, (138)
    arms: optimised
    controls: few_samples
    metric: pi_error / upper_bound
    exponent: 0
  - title: Optimised sampling leaves less error in the Π-norm than uniform sampling
    source: Long and Han, Algorithm 4
    arms: optimised
    against: uniform
    metric: pi_error
  - title: So it does when each faces its own hidden reward
    source: Long and Han, Algorithm 4
    arms: optimised_hidden
    against: uniform_hidden
    metric: pi_error
observations:
  - title: On the walk, the loss beside (138) without its constant
    arms: [optimised, uniform]
    metric: [suboptimality, upper_bound]
    average: arithmetic
    fit: false
  - title: The loss with optimised against uniform sampling
    arms: optimised
    against: uniform
    metric: suboptimality
    average: arithmetic
  - title: On the walk's hidden reward, the error in J* beside (136)
    arms: [optimised_hidden, uniform_hidden]
    metric: [value_error, lower_bound]
    average: arithmetic
    fit: false
  - title: On the sphere, with its own reward
    arms: [sphere, network]
    metric: [suboptimality, upper_bound]
    average: arithmetic
    fit: false
  - title: On the sphere, with the hidden reward
    arms: sphere_hidden
    metric: [suboptimality, value_error, lower_bound, upper_bound]
    average: arithmetic
    fit: false
  - title: The maximiser's own error is small beside the fit's
    arms: [sphere, sphere_hidden, network]
    metric: maximiser_error
    at_most: pi_error / 10
    average: arithmetic
quick:
  set: {seeds: 2, sampling.sizes: [16, 32, 64]}
  arms:
    optimised: &coarse {set: {env.turns: 4}}
    uniform: *coarse
    optimised_hidden: *coarse
    uniform_hidden: *coarse
    few_samples: *coarse
    sphere: {grid: {env.dim: [3]}}
    sphere_hidden: {grid: {env.dim: [3]}}
