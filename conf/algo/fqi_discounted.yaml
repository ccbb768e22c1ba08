defaults:
  - approximator: light_nystrom  # or linear, kernel_ridge, nystrom, network or sklearn
  - _self_
_target_: rlfa_bench.algorithms.fqi_discounted.DiscountedFQI
gamma: ${env.gamma}
tolerance: 1.0e-4
about:
  text: Fitted Q-iteration on the transitions of a discounted problem.
