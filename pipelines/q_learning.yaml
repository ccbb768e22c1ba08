title: Q-learning and the plug-in model on a table
about: >-
  Both have errors of order 1/√T after T samples of each pair. They differ in the horizon
  H = 1/(1−γ): where actions tie, the maximum of noisy estimates is too high at every step, and
  Q-learning's error grows as H² against the plug-in model's H^(3/2). T grows with H, so that
  the error stays the same small share of the value: T = 64·H² for Q-learning, and 256·H for the
  methods that need fewer. Rates in T are fitted from 2^10 samples of each pair.
set:
  env: tied_table
  algo: q_learning
  sampling: synchronous
  seeds: auto
  max_seeds: 384
  sampling.metrics: [sup_error]
  sampling.sizes: ${powers:10,18}
arms:
  q_learning: {grid: &gaps {env.gap: [0, 0.004, 0.06, 1]}}
  plug_in: {set: {algo: plug_in}, grid: *gaps}
  polynomial_step: {set: {algo/step_size: polynomial}, grid: *gaps}
  linear_step: {set: {algo/step_size: linear, seeds: 192}}
  averaged_on_ties: {set: {algo/step_size: polynomial, algo.average: true, seeds: 192}}
  not_averaged:
    # With a short horizon, the start at Q = 0 has worn off by the first size.
    set: &polynomial {env: random_table, env.gamma: 0.5, algo/step_size: polynomial, sampling.sizes: "${powers:10,16}"}
  averaged:
    set: {<<: *polynomial, algo.average: true}
  trajectory:
    set: &walk {env: random_table, env.gamma: 0.5, sampling: trajectory, sampling.sizes: "${powers:15,21}"}
    grid: &table_gaps {env.gap: [0, 0.02, 0.3]}
  trajectory_polynomial_step:
    set: {<<: *walk, algo/step_size: polynomial}
    grid: *table_gaps
  q_learning_by_horizon:
    set: &squared {sampling.sizes: ["${calc:'64 / (1 - ${env.gamma}) ** 2'}"]}
    grid: &to_256 {env.gamma: [0.9375, 0.96875, 0.984375, 0.9921875, 0.99609375], env.gap: &few_gaps [0, 0.06, 1]}
  longer_steps_by_horizon:
    set: {<<: *squared, algo.step_size.rate: "${calc:'(1 - ${env.gamma}) ** 1.5'}"}
    grid: *to_256
  plug_in_by_horizon:
    set: {algo: plug_in, sampling.sizes: &linear ["${calc:'256 / (1 - ${env.gamma})'}"]}
    grid: {env.gamma: &to_4096 [0.9375, 0.984375, 0.99609375, 0.9990234375, 0.999755859375], env.gap: *few_gaps}
  one_action_by_horizon:
    set: {env.n_actions: 1, sampling.sizes: *linear}
    grid: {env.gamma: *to_4096}
  q_learning_needs:
    set: {seeds: 50, sampling.sizes: "${powers:4,22,0.5}"}
    grid: &to_64 {env.gamma: [0.875, 0.9375, 0.96875, 0.984375]}
  plug_in_needs:
    set: {algo: plug_in, seeds: 50, sampling.sizes: "${powers:4,20}"}
    grid: *to_64
claims:
  - title: The error falls as 1/√T, at the worst gap between two actions
    source: Wainwright (2019); Azar, Munos and Kappen (2013)
    arms: [q_learning, plug_in]
    controls: polynomial_step
    metric: sup_error
    exponent: -1/2
    <<: &worst {worst_over: env.gap, class_ends: {env.gap: [0, 1]}}
  - title: Averaging gives 1/√T with the step n^(−3/4), where the best actions are unique
    source: Li, Yang, Liang, Zhang and Jordan (2021)
    arms: averaged
    controls: not_averaged
    metric: sup_error
    exponent: -1/2
  - title: On one trajectory too, the error falls as 1/√T
    source: Li, Cai, Chen, Wei and Chi (2021)
    arms: trajectory
    controls: trajectory_polynomial_step
    worst_over: env.gap
    class_ends: {env.gap: [0, 0.3]}
    metric: sup_error
    exponent: -1/2
  - title: Q-learning's error grows as H², and no more slowly
    source: Li, Cai, Chen, Wei and Chi (2021)
    figure: horizon
    arms: q_learning_by_horizon
    controls: longer_steps_by_horizon
    <<: *worst
    metric: sup_error * sqrt(size)
    axis: 1 / (1 - env.gamma)
    exponent: 2
    bound: tight
  - title: The plug-in model's error grows as H^(3/2)
    source: Azar, Munos and Kappen (2013)
    figure: horizon
    arms: plug_in_by_horizon
    controls: q_learning_by_horizon
    <<: *worst
    metric: sup_error * sqrt(size)
    axis: 1 / (1 - env.gamma)
    exponent: 3/2
  # One action has no gap to vary. This is the problem on which the lower bound is proved.
  - title: With one action, Q-learning's error grows as H^(3/2) too
    source: Li, Cai, Chen, Wei and Chi (2021)
    arms: one_action_by_horizon
    controls: q_learning_by_horizon
    only: env.gap == 0
    metric: sup_error * sqrt(size)
    axis: 1 / (1 - env.gamma)
    exponent: 3/2
  - title: An error of ε with chance 0.9 takes 1/ε² samples
    source: Wainwright (2019); Azar, Munos and Kappen (2013)
    arms: [q_learning, plug_in]
    controls: polynomial_step
    <<: *worst
    metric: sup_error
    epsilon: [0.08, 0.057, 0.04, 0.028, 0.02, 0.014]
    delta: 0.1
    exponent: 2
    tolerance: 0.2  # 0.05 on the error's slope of −1/2
observations:
  - title: The step 1/n gives only T^(−(1−γp)), with p the chance of staying
    source: Szepesvári (1997)
    arms: linear_step
    metric: sup_error
    exponent: -4 / 3 * (1 - env.gamma)
    bound: tight
  - title: Averaging does not remove the bias of tied actions
    arms: averaged_on_ties
    metric: sup_error
    exponent: -1/2
  - title: Q-learning needs H⁴ samples for an error of 1 with chance 0.9
    figure: needs
    arms: q_learning_needs
    metric: sup_error
    epsilon: 1
    delta: 0.1
    axis: 1 / (1 - env.gamma)
    exponent: 4
    tolerance: 0.1  # 0.05 on the error's exponent
  - title: The plug-in model needs H³
    figure: needs
    arms: plug_in_needs
    metric: sup_error
    epsilon: 1
    delta: 0.1
    axis: 1 / (1 - env.gamma)
    exponent: 3
    tolerance: 0.1
quick:
  set: {seeds: 2, sampling.sizes: [256, 1024, 4096]}
  arms:
    q_learning: &two_gaps {grid: {env.gap: [0, 1]}}
    plug_in: *two_gaps
    polynomial_step: *two_gaps
    trajectory: &two_table_gaps {grid: {env.gap: [0, 0.3]}}
    trajectory_polynomial_step: *two_table_gaps
    q_learning_by_horizon: &one_size {set: {sampling.sizes: [4096]}, grid: {env.gamma: [0.5, 0.75], env.gap: [0, 1]}}
    longer_steps_by_horizon: *one_size
    plug_in_by_horizon: *one_size
    one_action_by_horizon: {set: {sampling.sizes: [4096]}, grid: {env.gamma: [0.5, 0.75]}}
    q_learning_needs: &two_horizons {grid: {env.gamma: [0.5, 0.75]}}
    plug_in_needs: *two_horizons
