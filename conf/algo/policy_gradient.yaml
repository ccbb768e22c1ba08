defaults:
  - scores: linear  # what the softmax is taken of: linear or network
  - _self_
_target_: rlfa_bench.algorithms.policy_gradient.PolicyGradient
batch: 64           # episodes N in each iteration
learning_rate: 1.0  # η
baseline: true      # false is (19) as printed
about:
  text: The policy gradient method (Long and Han, Algorithm 3) with a softmax policy.
  env: linear_mdp
