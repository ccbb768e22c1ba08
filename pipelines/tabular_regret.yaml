title: Regret on a finite-horizon table
about: >-
  UCBVI, optimistic Q-learning and posterior sampling, on the hardest gap of a family. The largest gap
  stays the hardest for long, and its regret grows only as ln K. So each arm starts where a smaller gap
  overtakes it, by a calculation from the bonus: for a bonus β/√n, at about 20·β² episodes in a bandit and
  720·β² in the smallest gamble. The controls in K have bonuses that fall as n^(−3/8), which costs K^(5/8).
  For growth in S and H, K grows too, so that each state's visits stay the same multiple of β². The regret is
  divided by √K and by its bound's logarithm. The controls there have bonuses that grow a little faster.
set:
  env: gamble
  sampling: many_episodes
  seeds: auto
  max_seeds: 48
  sampling.metrics: [regret]
arms:
  # Large bonuses leave little to chance, so the dearest arms have few seeds.
  ucbvi:
    set: {env: bernoulli_arms, algo: ucbvi, seeds: 3, sampling.sizes: "${powers:19,25,2}"}
    grid: {env.gap: [1, 0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625]}
  ucbvi_small_bonus:
    set:
      <<: &smallest {env.horizon: 2, env.n_states: 3, env.by_step: true}
      algo: ucbvi
      algo.scale: 0.02  # about H·√(L/2n), which is all that Hoeffding's inequality asks
      sampling.sizes: ${powers:15,21,2}
    grid: &fine {env.gap: [1, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125, 0.00390625]}
  ucbvi_slow_bonus:
    set: {<<: *smallest, algo: ucbvi, algo.decay: 0.375, algo.scale: 0.01, sampling.sizes: &early "${powers:14,20,2}"}
    grid: &coarse {env.gap: [1, 0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125]}
  q_learning:
    set: {<<: *smallest, algo: ucb_q_learning, seeds: 4, sampling.sizes: "${powers:18,24,2}"}
    grid: *fine
  q_learning_slow_bonus:
    set: {<<: *smallest, algo: ucb_q_learning, algo.decay: 0.375, algo.scale: 0.2, sampling.sizes: *early}
    grid: *coarse
  psrl:
    set: {<<: *smallest, algo: psrl, max_seeds: 96, sampling.sizes: "${powers:6,14,2}"}
    grid: *coarse

  # Each state that waits gets over 720·β² visits. With its theorem's bonus, UCBVI would need 2,500
  # times the episodes.
  ucbvi_by_states:
    set: &vi_states
      <<: &vi {algo: ucbvi, algo.scale: 0.02, env.by_step: true}
      env.horizon: 2
      sampling.sizes: ["${calc:'32768 * (${env.n_states} - 2)'}"]
    grid: &states {env.gap: [1, 0.25, 0.125, 0.0625, 0.03125], env.n_states: [3, 4, 6, 10, 18]}
  ucbvi_wider_by_states:
    set: {<<: *vi_states, algo.scale: "${calc:'0.02 * ((${env.n_states} - 2) / 16) ** (1 / 8)'}"}
    grid: *states
  q_learning_by_states:
    set: &q_states
      <<: &q {algo: ucb_q_learning, env.by_step: true}
      algo.scale: 0.5
      env.horizon: 2
      seeds: 12
      sampling.sizes: ["${calc:'49152 * (${env.n_states} - 2)'}"]
    grid: *states
  q_learning_wider_by_states:
    set: {<<: *q_states, algo.scale: "${calc:'0.5 * ((${env.n_states} - 2) / 16) ** (1 / 8)'}"}
    grid: *states
  # K is about 100·β², where the largest gap is still the hardest. The bounds hold at every K.
  ucbvi_by_horizon:
    set: &vi_steps {<<: *vi, env.n_states: 3, seeds: 4, sampling.sizes: ["${calc:'1024 * ${env.horizon} ** 2'}"]}
    grid: &horizons {env.gap: [1, 0.5, 0.25, 0.125], env.horizon: [4, 6, 8, 12, 16]}
  ucbvi_wider_by_horizon:
    set: {<<: *vi_steps, algo.scale: "${calc:'0.02 * (${env.horizon} / 16) ** (1 / 4)'}"}
    grid: *horizons
  q_learning_by_horizon:
    set: &q_steps
      <<: *q
      algo.scale: 0.25
      env.n_states: 3
      seeds: 4
      sampling.sizes: ["${calc:'128 * ${env.horizon} ** 3'}"]
    grid: *horizons
  q_learning_wider_by_horizon:
    set: {<<: *q_steps, algo.scale: "${calc:'0.25 * (${env.horizon} / 16) ** (1 / 4)'}"}
    grid: *horizons

  ucbvi_swims:
    set: {algo: ucbvi, <<: &long {seeds: 1, sampling.sizes: "${powers:10,24}"}}
    grid: &swims {env: [river_swim, deep_sea]}
  q_learning_swims: {set: {algo: ucb_q_learning, <<: *long}, grid: *swims}
  ucbvi_tiny_bonus_swims:
    set: {algo: ucbvi, <<: &tiny {seeds: 3, algo.scale: 0.003, sampling.sizes: "${powers:6,18}"}}
    grid: *swims
  q_learning_tiny_bonus_swims: {set: {algo: ucb_q_learning, <<: *tiny}, grid: *swims}
  psrl_swims: {set: {algo: psrl, seeds: 3, sampling.sizes: "${powers:6,16}"}, grid: *swims}
claims:
  - title: UCBVI's regret grows as √K
    source: &azar Azar, Osband and Munos (2017), Theorem 1
    arms: [ucbvi, ucbvi_small_bonus]
    controls: ucbvi_slow_bonus
    <<: &worst {worst_over: env.gap, class_ends: {env.gap: 1}}
    metric: regret
    exponent: 1 / 2  # L is fixed by the largest K, so no logarithm is granted
    total: false  # each size has another hardest gap, so increments would cancel no constant
  - title: Optimistic Q-learning's regret grows as √K
    source: &jin Jin, Allen-Zhu, Bubeck and Jordan (2018), Theorem 1
    arms: q_learning
    controls: q_learning_slow_bonus
    <<: *worst
    metric: regret
    exponent: 1 / 2
    total: false
  - title: Posterior sampling's regret grows as √(K ln K)
    source: Osband, Russo and Van Roy (2013), who bound only the mean over the prior
    arms: psrl
    controls: ucbvi_slow_bonus
    <<: *worst
    metric: regret
    exponent: 1 / 2
    log_power: 0.5
  - title: UCBVI's regret grows as √S, in the states that have a choice
    source: *azar
    arms: ucbvi_by_states
    controls: ucbvi_wider_by_states
    <<: &in_states {<<: *worst, axis: env.n_states - 2, exponent: 1 / 2}
    metric: &over_l regret / sqrt(size) / log(5 * env.n_states * env.n_actions * env.horizon ** 2 * size / algo.delta)
    y_label: regret / (L·√K)
  - title: Optimistic Q-learning's regret grows as √S, in the states that have a choice
    source: *jin
    arms: q_learning_by_states
    controls: q_learning_wider_by_states
    <<: *in_states
    metric: &over_iota regret / sqrt(size * log(env.n_states * env.n_actions * env.horizon ** 2 * size / algo.delta))
    y_label: regret / √(ιK)
    known:
      - arms: q_learning_wider_by_states
        verdict: [slower, inconclusive]
        reason: With 12 seeds its interval reaches the band's top on some base seeds.
  - title: Where the steps differ, UCBVI's regret grows as H²
    source: Azar, Osband and Munos (2017), Theorem 1, with SH states
    arms: ucbvi_by_horizon
    controls: ucbvi_wider_by_horizon
    # The tolerance is half of the way to the controls.
    <<: &in_steps {<<: *worst, axis: env.horizon, tolerance: 0.125}
    metric: *over_l
    y_label: regret / (L·√K)
    exponent: 2
    known:
      verdict: slower
      reason: >-
        The last step has no choice and those before it have little at stake, which matters while H is
        small. The local slope falls from 2.3 to 2.15 over these horizons.
  - title: Optimistic Q-learning's regret grows as H^(5/2)
    source: *jin
    arms: q_learning_by_horizon
    controls: q_learning_wider_by_horizon
    <<: *in_steps
    metric: *over_iota
    y_label: regret / √(ιK)
    exponent: 5 / 2
    known:
      verdict: slower
      reason: As for UCBVI, the last steps cost little. The local slope falls from 2.9 to 2.6 over these horizons.
observations:
  - title: Regret on RiverSwim and DeepSea
    arms: [ucbvi_swims, q_learning_swims, ucbvi_tiny_bonus_swims, q_learning_tiny_bonus_swims, psrl_swims]
    metric: regret
    fit: false
quick:
  set: {seeds: 1, sampling.sizes: [16, 32, 64]}
  arms:
    ucbvi: &one {grid: {env.gap: [0.5, 0.25]}}
    ucbvi_small_bonus: *one
    ucbvi_slow_bonus: *one
    q_learning: *one
    q_learning_slow_bonus: *one
    psrl: *one
    ucbvi_by_states: &by_states {grid: {env.gap: [0.5, 0.25], env.n_states: [4, 6]}}
    ucbvi_wider_by_states: *by_states
    q_learning_by_states: *by_states
    q_learning_wider_by_states: *by_states
    ucbvi_by_horizon: &by_horizon {grid: {env.gap: [0.5, 0.25], env.horizon: [2, 3]}}
    ucbvi_wider_by_horizon: *by_horizon
    q_learning_by_horizon: *by_horizon
    q_learning_wider_by_horizon: *by_horizon
