title: Softmax policies of an approximate Q*
about: >-
  Theorem 1 bounds the loss of a softmax policy by a term that falls with β and one that rises with
  β times the error of Q. Both sides are computed from the model. The controls' policy stops
  sharpening at β = 1.
set:
  algo: softmax_bound
  seeds: auto
  max_seeds: 24
  sampling.sizes: ${powers:0,10}
grid:
  env: [tabular, linear_mdp, barron_mdp]
arms:
  exact: {set: {seeds: 1}}
  random: {grid: &errors {algo.error: [1.0e-6, 1.0e-3, 0.1]}}
  against_best: {set: {algo.perturbation: against_best, seeds: 1}, grid: *errors}
  blunt: {set: {algo.most_beta: 1, seeds: 1}}
  blunt_with_errors: {set: {algo.most_beta: 1, algo.error: 1.0e-6, algo.perturbation: against_best, seeds: 1}}
claims:
  - title: With Q = Q*, the loss is at most H·log|A|/β
    source: Long and Han's inequality (26), Theorem 1
    arms: exact
    controls: blunt
    metric: suboptimality
    at_most: entropy_term
  - title: With errors in Q, at random or against the best action, the loss is within (26)
    source: Long and Han's inequality (26), Theorem 1
    arms: [random, against_best]
    controls: blunt_with_errors
    metric: suboptimality
    at_most: entropy_term + error_term
observations:
  - title: Without its second term the bound fails once errors change the best action
    arms: against_best
    only: algo.error == 0.1
    metric: suboptimality
    at_most: entropy_term
quick:
  set: {seeds: 1, sampling.sizes: [1, 16, 256]}
  grid: {env: [tabular]}
