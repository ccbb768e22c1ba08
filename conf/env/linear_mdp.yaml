_target_: rlfa_bench.envs.horizon.linear.LinearMDP
horizon: 5
n_states: 50
n_actions: 4
dim: 8                 # of the features
misspecification: 0.0  # the share of rewards and transitions that is not linear
instance: 0            # which random problem
about:
  text: A random linear MDP (Long and Han, Definition 1) on finite states. Exact Q*.
