title: Eigenvalue tails on the sphere
about: >-
  The sum of all but the n largest eigenvalues bounds the worst-case error from below. For the three
  kernels of (114) it falls as a power of n that fades with the dimension. Eigenvalues come from the
  Funk–Hecke formula, so there is one seed. The near misses are Matérn kernels whose tails fall at
  three quarters of the claimed exponent.
set:
  env: sphere_bandit
  algo: kernel_spectrum
  seeds: 1
  # The exponents are limits in the degree, and each degree holds more harmonics as d grows.
  sampling.sizes: "${powers:${calc:'2 * ${env.dim} + 2'},${calc:'2 * ${env.dim} + 10'}}"
arms:
  laplacian:
    grid: {env.dim: [3, 4, 5, 7, 10, 14, 20]}
  ntk:
    set: {kernel@env.kernel: first_term_ntk}
    grid: {env.dim: [3, 4, 5, 7, 10, 14, 20]}
  random_feature:
    set: {kernel@env.kernel: random_feature}
    grid: {env.dim: [3, 4, 5, 7, 10, 14, 20]}
  # The tail of a Matérn kernel falls as n^(−2ν/(d−1)).
  rougher:
    set: &matern
      kernel@env.kernel: linear  # has no settings of its own to clash with those below
      env.kernel._target_: sklearn.gaussian_process.kernels.Matern
      +env.kernel.nu: 0.375
    grid: {env.dim: [3, 5, 20]}
  rougher_than_random_feature:
    set: {<<: *matern, +env.kernel.nu: 1.125}
    grid: {env.dim: [3, 5, 20]}
  gaussian:
    set: {kernel@env.kernel: gaussian, sampling.sizes: "${powers:1,16}"}
    grid: {env.dim: [3, 5, 10, 20]}
  sampled:
    set: {seeds: 3, algo.samples: 1500, sampling.sizes: "${powers:1,9}"}
    grid: {env.dim: [3, 10]}
claims:
  - title: The Laplacian and NTK tails fall as n^(−1/(d−1))
    source: Long and Han's rate n^(−α/d) for (114); the exact exponent is our own derivation
    arms: [laplacian, ntk]
    controls: rougher
    only: &some env.dim == 3 or env.dim == 5 or env.dim == 20
    metric: tail
    exponent: -1 / (env.dim - 1)
    bound: tight
    one_seed: true
  - title: The tail of k_π falls as n^(−3/(d−1))
    source: Long and Han's rate n^(−α/d) for (114); the exact exponent is our own derivation
    arms: random_feature
    controls: rougher_than_random_feature
    only: *some
    metric: tail
    exponent: -3 / (env.dim - 1)
    bound: tight
    one_seed: true
  - title: Rounding stays under 1% of these tails
    source: our own rule for any ground truth
    arms: [laplacian, ntk, random_feature]
    only: *some
    metric: tail_error
    at_most: tail / 100
    slack: 0
observations:
  - &trend
    title: The Laplacian exponent up to d = 20
    arms: laplacian
    metric: tail
    exponent: -1 / (env.dim - 1)
    bound: tight
    one_seed: true
    panels: []
    slopes_against: env.dim
  - {<<: *trend, title: The NTK exponent up to d = 20, arms: ntk}
  - <<: *trend
    title: The exponent of k_π up to d = 20
    arms: random_feature
    exponent: -3 / (env.dim - 1)
  - title: The Gaussian tail falls faster than any power, until rounding hides it
    arms: gaussian
    metric: max(tail, tail_error)
    fit: false
    panels: []
  - title: 1,500 samples estimate the tail, and understate it as n nears their number
    arms: sampled
    metric: [tail, sampled_tail]
    fit: false
quick:
  set: {seeds: 1, sampling.sizes: [16, 32, 64]}
  grid: {env.dim: [3]}
