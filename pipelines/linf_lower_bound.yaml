title: Sup and UCB errors suffer from the dimension, and the L² error does not
about: >-
  Exact values of a function in the Laplacian kernel's unit ball are known at n points of the
  sphere. The worst error at a point is the power function, which no method can beat. Sups and means
  are taken over at least 4,096 fresh points.
set:
  env: sphere_bandit
  algo: power_function
  seeds: 12
  sampling.sizes: "${powers:4,9}"
arms:
  random:
    grid: {env.dim: [2, 3, 5, 10, 20]}
  greedy:
    set: {algo.design: greedy}
    grid: {env.dim: [2, 3, 5, 10, 20]}
  sixteen_points:
    set: {algo.max_samples: 16}
    grid: {env.dim: [2, 3, 5, 10, 20]}
  gaussian:
    set: {kernel@env.kernel: gaussian}
    grid: {env.dim: [5]}
claims:
  - title: The worst sup error is at least the root of the tail
    source: Long and Han, Theorem 4, part 1
    arms: [random, greedy]
    metric: sqrt(tail)
    at_most: sup_error
  - title: An upper confidence bound overshoots by at least the tail
    source: Long and Han, Theorem 4, part 2, (113)
    arms: [random, greedy]
    metric: tail
    at_most: ucb_excess
  - title: The mean square of the power function is at least the tail
    source: Long and Han, (115)
    arms: [random, greedy]
    metric: tail
    at_most: mean_square_power
  - title: The worst L² error falls as n^(−1/2) in every dimension
    source: Long and Han, section 6.2
    arms: [random, greedy]
    controls: sixteen_points
    metric: l2_error
    exponent: -1 / 2
  - title: The worst sup error falls no faster than n^(−1/(2(d−1)))
    source: Long and Han, Theorem 4 with (114)
    arms: [random, greedy]
    controls: gaussian
    # Beyond, the exponent is no larger than the tolerance.
    only: env.dim <= 5
    metric: sup_error
    exponent: -1 / (2 * (env.dim - 1))
    bound: lower
observations:
  - title: The sup error's exponent fades with the dimension
    arms: greedy
    metric: sup_error
    exponent: -1 / (2 * (env.dim - 1))
    bound: lower
    panels: []
    slopes_against: env.dim
  - title: The L² error's exponent stays at −1/2 or below
    arms: greedy
    metric: l2_error
    exponent: -1 / 2
    panels: []
    slopes_against: env.dim
quick:
  set: {seeds: 2, sampling.sizes: [16, 32, 64]}
  grid: {env.dim: [5]}
