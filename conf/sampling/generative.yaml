_target_: rlfa_bench.sampling.generative.Generative
sizes: ${powers:10,20}
metrics: null  # a subset of [sup_error, mean_error, policy_loss, policy_return, seconds]
about:
  text: Independent draws from a generative model, at uniform states and actions.
