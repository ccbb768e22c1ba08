title: Sup and UCB errors suffer from the dimension, and the L² error does not
about: >-
  Exact values of a function in the Laplacian kernel's unit ball are known at n points of the
  sphere. The worst error at a point is the power function, which no method can beat. Sups and means
  are taken over at least 4,096 fresh points. The near misses have n^(3/4) points against an upper
  bound, and n^(5/4) against a lower one.
set:
  env: sphere_bandit
  algo: power_function
  seeds: auto
  max_seeds: 24
  sampling.sizes: "${powers:4,8}"
arms:
  random:
    grid: {env.dim: [3, 20]}
  greedy:
    set: {algo.design: greedy}
    grid: {env.dim: [2, 3, 5, 10, 20]}
  # In few dimensions the L² error falls so fast that even this would keep n^(−1/2).
  fewer_points:
    set: {algo.samples_exponent: 0.75, env.dim: 20}
  # On a circle the greedy design halves its widest gap only when its points double. These sizes
  # double n^(5/4), so the sup error falls as n^(−5/8) from each to the next.
  more_points:
    set: {algo.design: greedy, algo.samples_exponent: 1.25, env.dim: 2, sampling.sizes: [9, 16, 28, 49, 85, 147]}
claims:
  - title: The worst sup error is at least the root of the tail
    source: Long and Han's inequality, Theorem 4, part 1
    arms: [random, greedy]
    metric: sqrt(tail)
    at_most: sup_error
  - title: An upper confidence bound overshoots by at least the tail
    source: Long and Han's inequality (113), Theorem 4, part 2
    arms: [random, greedy]
    metric: tail
    at_most: ucb_excess
  - title: The mean square of the power function is at least the tail
    source: Long and Han's inequality (115)
    controls: more_points
    arms: [random, greedy]
    metric: tail
    at_most: mean_square_power
  # By sampling, the mean square of a function of norm 1 that vanishes on n points is about 1/n at most.
  - title: The worst L² error falls as n^(−1/2) in every dimension
    source: our own derivation; Long and Han state no L² rate for exact values
    arms: [random, greedy]
    controls: fewer_points
    metric: l2_error
    exponent: -1 / 2
  - title: The worst sup error falls no faster than n^(−1/(2(d−1)))
    source: Long and Han's Theorem 4, with our own exponent for (114)
    arms: [random, greedy]
    controls: more_points
    # Beyond, the exponent is too near 0 to tell at these sizes.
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
  arms:
    random: &one {grid: {env.dim: [5]}}
    greedy: *one
