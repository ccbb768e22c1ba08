title: What distribution mismatch costs
about: >-
  First, estimates of Q* with one and the same L²(ν) error, while ν shuns the best actions more and
  more. Then the complexity Δ at ε = n^(−1/2): on the sphere of actions, on the walk M_{d,H,δ}, and
  on a linear problem, which is easy. The paper says that no bound C_d·H^α·n^(−β) holds for the
  walk in every dimension. If H ∝ n^(1/d) steps leave Δ at n^(−1/(2d)), such a bound needs
  β ≤ (α + 1/2)/d, which fails once d is large. That rate is what is claimed, for a proved lower end
  of Δ at the best δ. The observations start the walk on a finite lattice instead, where Δ ends up
  proportional to ε. The near misses are a Matérn kernel for the sphere, and a walk whose H grows too slowly.
set:
  algo: complexity
  seeds: 1
  sampling.sizes: "${powers:2,12,2}"
arms:
  equal_error:
    set: {env: tabular, algo: greedy_mismatch, seeds: auto, sampling.sizes: "${powers:0,14,2}"}
  sphere:
    set: {env: sphere_bandit, sampling.sizes: "${powers:6,16,2}"}
    grid: {env.dim: [2, 3, 5, 10, 20]}
  rougher_sphere:
    set:
      env: sphere_bandit
      kernel@env.kernel: linear  # has no settings of its own to clash with those below
      env.kernel._target_: sklearn.gaussian_process.kernels.Matern
      +env.kernel.nu: 0.33  # Δ falls as n^(−ν/(2ν + d − 1))
      sampling.sizes: "${powers:6,16,2}"
    grid: {env.dim: [3, 5]}
  linear:
    set: {env: linear_mdp, sampling.sizes: "${powers:6,16,2}"}
    grid: {env.dim: [2, 3, 5, 10, 20]}
  walk:
    set: {env: sphere_walk, env.turns: 3, env.horizon: "${calc:'3 * (${env.dim} - 1)'}"}
    grid: {env.dim: [2, 3, 4, 5]}
  longer_walks:
    set: {env: sphere_walk, env.turns: 8, sampling.sizes: [1024]}
    grid: {env.horizon: [1, 2, 4, 8, 16]}
  crossing:
    set: &crossing
      env: sphere_bandit
      algo: walk_complexity
      # The exponent is a limit in the degree, and each degree holds more harmonics as d grows.
      sampling.sizes: "${powers:${calc:'2 * ${env.dim} + 2'},${calc:'2 * ${env.dim} + 10'},2}"
    grid: {env.dim: [2, 3, 5, 10]}
  # A walk too short to gather the states under the peak has Δ ∝ ε·H^((d−1)/2), here n^(−5/(8d)).
  shorter:
    set: {<<: *crossing, algo.turns: 4, algo.growth: "${calc:'(${env.dim} - 1.25) / (${env.dim} - 1)'}"}
    grid: {env.dim: [2, 3]}
claims:
  - title: The greedy policy's loss is at most (50), with the error aimed or spread evenly
    source: Long and Han's inequality (50)
    arms: equal_error
    metric: max(loss / (bound + 1e-12), spread_loss / (spread_bound + 1e-12))
    at_most: 1
    y_label: loss / bound
  - title: The loss is at most 2HC times the L²(ν) error
    source: our own derivation, from Long and Han's (50) and (134)
    arms: equal_error
    metric: loss
    at_most: 2 * env.horizon * concentration_low * l2_error
    axis: concentration_low
  - title: Without C that bound breaks, once the best actions are 1,024 times rarer
    source: our own example of Long and Han's section 4.2
    arms: equal_error
    only: size >= 1024
    metric: 2 * env.horizon * l2_error
    at_most: loss
  - title: On the sphere Δ(n^(−1/2)) falls only as n^(−1/(2d))
    source: our own derivation; Long and Han's section 6.2 says only that the spectrum bounds it
    arms: sphere
    controls: rougher_sphere
    metric: complexity_low
    exponent: -1 / (2 * env.dim)
    bound: tight
    one_seed: true
    known:
      verdict: faster
      only: env.dim >= 10
      reason: The exponent is a limit in the degree, and in 10 dimensions or more these sizes reach only the first few.
  - title: On a walk of H ∝ n^(1/d) steps, Δ falls no faster than n^(−1/(2d)), so no power of H and n bounds it for all d
    source: Long and Han's result on M_{d,H,δ}; the exponent that implies it is our own derivation
    arms: crossing
    controls: shorter
    metric: complexity_low
    exponent: -1 / (2 * env.dim)
    bound: lower
    one_seed: true
  - title: On a linear problem Δ(ε) is at most ε√d, and so falls as n^(−1/2) in every dimension
    source: our own derivation, from the definition (137) and the Kiefer–Wolfowitz theorem
    arms: linear
    controls: sphere
    metric: complexity_high
    at_most: sqrt(env.dim / size)
    slack: 0.02  # where the search for ν stops
observations:
  - title: Equal L²(ν) error, and the loss against the concentration coefficient
    arms: equal_error
    metric: [l2_error, loss, spread_loss]
    axis: concentration_low
    fit: false
  - title: Δ against n on the walk, with H = 3(d − 1)
    arms: walk
    metric: [complexity_low, complexity_high]
    panels: []
    fit: false
  - title: Δ against the dimension at n = 4,096
    arms: [sphere, walk, linear]
    only: size == 4096
    metric: [complexity_low, complexity_high]
    axis: env.dim
    fit: false
  - title: Δ against the walk's horizon at n = 1,024
    arms: longer_walks
    metric: [complexity_low, complexity_high]
    axis: env.horizon
    fit: false
quick:
  set: {seeds: 1, sampling.sizes: [64, 1024, 4096]}
  arms:
    sphere: &one {grid: {env.dim: [3]}}
    rougher_sphere: *one
    linear: *one
    walk: {grid: {env.dim: [2]}}
    crossing: *one
    shorter: *one
    longer_walks: {set: {env.turns: 2, sampling.sizes: [1024]}}
