title: Planning on a known table
about: >-
  Nothing is sampled, so each curve is computed once and judged by its local slopes. Value
  iteration contracts by γ. The natural gradient is geometric too, at a ratio set by the least gap
  between the best action and another. The plain softmax gradient gives only 1/t. Its loss
  goes as 1/(x − 2 ln x), where x is at least t·η·gap/S, and that slope comes within 0.05 of −1 at x = 160.
  It is fitted from there, with its theorem's step η.
set: {env: random_table, seeds: 1}
arms:
  value_iteration:
    set: &sweeps {algo: value_iteration}
    grid: &family {env.branching: [1, 3, 10]}
  shorter_sweeps: {set: {<<: *sweeps, algo.step_size: 0.75}, grid: *family}
  natural_gradient:
    set: &natural {algo: natural_softmax_gradient, env.gap: 0.1, sampling.sizes: [8, 12, 16, 20, 24, 28, 32, 36, 40]}
    grid: *family
  shorter_natural_steps: {set: {<<: *natural, algo.step_size: 0.75}, grid: *family}
  softmax_gradient:
    set:
      <<: &plain {algo: softmax_gradient, env.gamma: 0.5, env.gap: 0.2}
      sampling.sizes: ${powers:19,22,0.5}
      algo.step_size: 0.015625  # (1−γ)³/8
  fading_steps:
    set:
      <<: *plain
      sampling.sizes: ${powers:15,20}
      algo/step_size: polynomial
      algo.step_size.scale: 0.5  # the same step at the last size
      algo.step_size.power: 0.25
claims:
  - title: Value iteration's error falls as γ^t
    source: The Bellman operator is a γ-contraction
    arms: value_iteration
    controls: shorter_sweeps
    metric: sup_error
    one_seed: true
    ratio: env.gamma
    worst_over: env.branching
    class_ends: {env.branching: [1, 10]}
  - title: With step 1, the natural gradient's loss falls as exp(−t·gap/(1−γ))
    source: Khodadadian, Jhunjhunwala, Varma and Maguluri (2021)
    arms: natural_gradient
    controls: shorter_natural_steps
    metric: suboptimality
    one_seed: true
    ratio: exp(-env.gap / (1 - env.gamma))
    worst_over: env.branching
    class_ends: {env.branching: [1, 10]}
  - title: The softmax gradient's loss falls as 1/t, and no faster
    source: Mei, Xiao, Szepesvári and Schuurmans (2020)
    arms: softmax_gradient
    controls: fading_steps
    metric: suboptimality
    one_seed: true
    exponent: -1
    bound: tight
quick:
  set: {sampling.sizes: [8, 16, 24, 32]}
