title: Approximation, estimation and optimisation error of a network
about: >-
  One regression of fitted Q-iteration on a Barron MDP, with the three terms of (24) measured as the
  samples, the width and the training steps vary. Long training stands for the two minimisers. Then
  a network in the NTK scaling is widened towards kernel regression. The control lets λ fall as
  n^(−3/16). The limit's control takes the mean-field scaling, which has another limit.
set:
  env: barron_mdp
  algo: error_decomposition
  seeds: auto
  max_seeds: 24
arms:
  # 16 neurons can be Q* exactly when it is made of 4, and cannot when it is made of 64.
  realisable: {set: {sampling.sizes: "${powers:6,13}"}}
  # The bias of a penalty on |a|‖ω‖ lies between λ and √λ in order, so this falls as n^(−3/16) at
  # best. Ten times the usual penalty lifts it above the noise.
  slow_penalty: {set: {sampling.sizes: "${powers:6,13}", algo.penalty: 0.1, algo.penalty_exponent: 0.1875}}
  samples: {set: {env.n_bumps: 64, sampling.sizes: "${powers:6,13}"}}
  width: {set: {env.n_bumps: 64, algo.varies: width, seeds: 4, sampling.sizes: "${powers:2,7}"}}
  steps: {set: {env.n_bumps: 64, algo.varies: steps, seeds: 4, sampling.sizes: "${powers:1,10}"}}
  ntk: {set: {algo: tangent_limit, sampling.sizes: "${powers:6,13}"}}
  mean_field:
    set: {algo: tangent_limit, algo.scaling: mean_field, sampling.sizes: "${powers:6,13}"}
claims:
  - title: The estimation error falls as n^(−1/4)
    source: Long and Han's rate (91), whose term in n we take for the estimation error
    arms: [realisable, samples]
    controls: slow_penalty
    no_near_miss: The penalty's bias lies anywhere between λ and √λ in order, so no choice of λ has a known rate.
    metric: estimation_error
    exponent: -1 / 4
    assumes: [barron_mdp]
    known:
      verdict: inconclusive
      arms: samples
      reason: Where the class misses Q*, the error slows over the last sizes as it nears the approximation error.
  # The paper gives no rate. Training flips a share m^(−1/2) of the neurons at each input, so the
  # tangent features move by m^(−1/4).
  - &limit
    title: A wide network approaches NTK regression, at least as m^(−1/4)
    source: our own derivation; Long and Han's (80) to (82) give the limit and no rate
    arms: ntk
    controls: mean_field
    no_near_miss: It is the distance between two methods, and no learner's rate.
    metric: distance_to_kernel
    exponent: -1 / 4
  - <<: *limit
    title: It does so as m^(−1/2), like the kernel's sampling error
    source: our own conjecture
    exponent: -1 / 2
    known:
      verdict: slower
      reason: Neurons that switch during training move the tangent features by more than sampling does.
observations:
  - title: The three errors against the samples
    arms: samples
    metric: &terms [approximation_error, estimation_error, optimisation_error, total_error]
    fit: false
  - title: The three errors against the width
    arms: width
    metric: *terms
    fit: false
  - title: The three errors against the training steps
    arms: steps
    metric: *terms
    fit: false
quick:
  set: {seeds: 1, sampling.sizes: [8, 16, 32], algo.steps: 10}
