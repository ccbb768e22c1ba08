defaults:
  - policy_gradient
  - _self_
_target_: rlfa_bench.algorithms.policy_gradient.NaturalPolicyGradient
learning_rate: 0.1
damping: 1.0e-3  # added to the Fisher matrix's diagonal
about:
  text: Policy gradient preconditioned by the Fisher matrix.
