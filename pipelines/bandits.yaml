title: Regret in a bandit with two arms
about: >-
  On one problem, UCB1 and Thompson sampling lose ln K in K pulls. At each K some gap between the arms
  is hardest, and there they lose √K. Learners that explore without regard to what they have seen lose
  K^(2/3) at best. With less exploration they look better on any one problem, and lose K^(3/4) on the
  worst. Sizes and gaps go in steps of 4 and 2, so that each size meets the family in the same way.
set:
  env: bernoulli_arms
  algo: ucb1
  sampling: many_episodes
  seeds: auto
  sampling.metrics: [regret]
  # From where UCB1's bonus, at an even share of the pulls, is under half of the largest gap
  sampling.sizes: ${powers:8,16,2}
arms:
  ucb1:
    grid: &gaps {env.gap: [1, 0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125, 0.00390625]}
  ucb1_gaussian: {set: {env: gaussian_arms}, grid: *gaps}
  thompson: {set: {algo: thompson}, grid: *gaps}
  thompson_gaussian: {set: {algo: thompson, algo.prior: gaussian, env: gaussian_arms}, grid: *gaps}
  # From where the wrong commitments of the controls cost more than their exploration
  explore_then_commit: {set: {algo: explore_then_commit, sampling.sizes: &late "${powers:10,20,2}"}, grid: *gaps}
  epsilon_greedy: {set: {algo: epsilon_greedy, sampling.sizes: *late}, grid: *gaps}
  commits_early:
    set: {algo: explore_then_commit, algo.exponent: 0.5, sampling.sizes: *late, max_seeds: 384}
    grid: *gaps
  # On one gap, from where Theorem 1 allows the worse arm under half of an even share
  ucb1_one_gap: {set: &one_gap {env.gap: 0.5, sampling.sizes: "${powers:10,20,2}"}}
  thompson_one_gap: {set: {<<: *one_gap, algo: thompson}}
  fourth_root: {set: {<<: *one_gap, algo: epsilon_greedy, algo.decay: 0.75}}
  # Its bonus is 2.25 times UCB1's, and its regret 5 times; the bound leaves room for 4.
  wide_bonus: {set: {<<: *one_gap, algo.scale: 2.25}}
claims:
  # UCB1's bonus has √(ln K) in it, and so has its regret. A claim that only grants that factor
  # would have the true slope on its very edge.
  - title: On the worst gap, UCB1's regret grows as √(K ln K), and no more slowly
    source: Auer, Cesa-Bianchi and Fischer (2002), Theorem 1; that it is tight is our own derivation
    arms: [ucb1, ucb1_gaussian]
    controls: epsilon_greedy
    metric: regret / sqrt(log(size))
    exponent: 1 / 2
    bound: tight
    total: false  # each size has another hardest gap, so increments would cancel no constant
    worst_over: env.gap
    class_ends: {env.gap: 1}
  - title: On the worst gap, Thompson sampling's regret grows at most as √(K ln K)
    source: Agrawal and Goyal (2013)
    arms: [thompson, thompson_gaussian]
    controls: epsilon_greedy
    metric: regret
    exponent: 1 / 2
    log_power: 0.5
    total: false
    worst_over: env.gap
    class_ends: {env.gap: 1}
  - title: With blind exploration, it grows as K^(2/3)
    source: Lattimore and Szepesvári (2020), chapter 6; Slivkins (2019), chapter 1
    arms: [explore_then_commit, epsilon_greedy]
    controls: commits_early
    metric: regret
    exponent: 2 / 3
    worst_over: env.gap
    class_ends: {env.gap: 1}
    known:
      - arms: commits_early
        verdict: [slower, inconclusive]
        reason: A run commits to one arm or the other, so even 384 seeds may leave a wide interval.
  - title: On one problem, regret grows as ln K
    source: Auer, Cesa-Bianchi and Fischer (2002), Theorem 1; Agrawal and Goyal (2013)
    arms: [ucb1_one_gap, thompson_one_gap]
    controls: fourth_root
    metric: regret
    exponent: 0
    log_power: 1
  - title: UCB1 loses at most 8 ln K / Δ + (1 + π²/3)·Δ
    source: Auer, Cesa-Bianchi and Fischer (2002), Theorem 1
    arms: [ucb1, ucb1_one_gap]
    controls: wide_bonus
    metric: regret
    at_most: (env.n_actions - 1) * (8 * log(size) / env.gap + (1 + pi ** 2 / 3) * env.gap)
    average: arithmetic
    assumes: [unit_rewards]
    panels: []
quick:
  set: {seeds: 2, sampling.sizes: [64, 256, 1024]}
  grid: {env.gap: [0.5, 0.25]}
