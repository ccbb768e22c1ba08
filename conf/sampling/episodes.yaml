_target_: rlfa_bench.sampling.episodes.Episodic
sizes: ${powers:6,11}  # episodes, or iterations for a learner that takes batches
about:
  text: Whole episodes of a finite horizon, with regret computed from the model.
