_target_: rlfa_bench.envs.horizon.linear.ContinuousLinearMDP
horizon: 5
n_actions: 4
dim: 8                 # of the features
misspecification: 0.0  # the share of rewards and transitions that is not linear
n_cells: 8             # intervals on which the features are linear in the state
nodes_per_cell: 64     # for the truth
instance: 0            # which random problem
about:
  text: A random linear MDP with states in [0,1]. Q* by quadrature.
