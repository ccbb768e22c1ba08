_target_: rlfa_bench.sampling.trajectory.Trajectory
sizes: ${oc.select:env.about.sizes,${powers:10,20}}  # a slow environment asks for fewer
behaviour: skewed  # uniform or skewed
skew: 9.0  # if skewed, how many times likelier the first action is than the last
metrics: null  # a subset of [sup_error, mean_error, policy_loss, policy_return, seconds]
about:
  text: One trajectory under a skewed behaviour policy.
