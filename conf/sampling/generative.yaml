_target_: rlfa_bench.sampling.generative.Generative
sizes: ${oc.select:env.about.sizes,${powers:10,20}}  # a slow environment asks for fewer
metrics: null  # a subset of [sup_error, mean_error, policy_loss, policy_return, seconds]
about:
  text: Independent draws from a generative model, at uniform states and actions.
