title: The steps that NNQL needs, against the horizon 1/(1−γ)
about: >-
  The bound allows (1−γ)^(−(d+7)) steps for a given error. This finds the steps needed for a sup error
  of 0.25 on the worst wave with tied actions. The widest wave rises by 1,
  so a learner that is blind to the state never gets there. The control has the step size 1/(1 + i),
  which needs a number of rounds exponential in the horizon, and so runs on short horizons only.
set:
  env: tied
  env.dim: 1
  env.noise: 0.25
  algo: nnql
  seeds: auto
  max_seeds: 48
  sampling.metrics: [sup_error]
arms:
  nnql:
    # Long horizons alone need the largest sizes.
    set: {sampling.sizes: "${powers:7,${calc:'max(14, floor(2.5 - 4 * log2(1 - ${env.gamma})))'}}"}
    grid: {env.gamma: [0.6, 0.8, 0.9, 0.95, 0.97], env.width: [1, 0.25, 0.0625]}
  linear_step:
    set: {algo.step_horizon: 1, sampling.sizes: "${powers:12,19}"}
    grid: {env.gamma: [0.6, 0.63, 0.66, 0.68], env.width: [1, 0.25]}
claims:
  - title: NNQL needs at most (1−γ)^(−(d+7)) steps for a given error
    source: Shah and Xie, Corollary 1, as quoted in Zhao and Lai, (35)
    controls: linear_step
    metric: sup_error
    epsilon: 0.25
    axis: 1 / (1 - env.gamma)
    worst_over: env.width
    class_ends: {env.width: 1}  # a wider wave is the same ramp
    exponent: env.dim + 7
    assumes: [ZL1, ZL2]
    known:
      verdict: inconclusive
      reason: >-
        The longest horizon does not reach the error in 2^22 steps. Up to a horizon of 10 the steps go to
        forgetting q = 0, and grow with an exponent of about 1. From 10 to 20 the net's bias adds up over
        the horizon, and the exponent is about 6.
quick:
  set: {seeds: 2, sampling.sizes: [256, 1024, 4096]}
  grid: {env.gamma: [0.5, 0.6, 0.7], env.width: [1, 0.25]}
