_target_: rlfa_bench.sampling.evaluation.Evaluation
sizes: ${powers:14,21}
target: null     # uniform, chances such as [0.3, 0.7], or my_module.my_policy; null is the environment's, or uniform
behaviour: null  # the same; null is the environment's, or the target
features: null   # my_module.my_features, or tents on each axis; null is a table's own, or 5 tents
metrics: null    # such as [fixed_point_error, my_module.my_metric]
about:
  text: One trajectory of a behaviour policy, to learn a target policy's value from.
