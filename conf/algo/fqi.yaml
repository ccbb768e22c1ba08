defaults:
  - approximator: linear  # linear, kernel_ridge, nystrom, network or sklearn
  - _self_
_target_: rlfa_bench.algorithms.fqi.FQI
max_samples: null  # a number leaves later samples unused, for a control
about:
  text: Fitted Q-iteration (Long and Han, Algorithm 1), with any approximator.
  env: linear_mdp
