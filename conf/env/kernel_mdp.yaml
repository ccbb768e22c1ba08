defaults:
  - /kernel: gaussian  # change with kernel@env.kernel=ntk
  - _self_
_target_: rlfa_bench.envs.horizon.sphere.KernelMDP
horizon: 3
dim: 3        # states lie on the unit sphere of R^dim
n_actions: 3
n_bumps: 4    # kernel functions that rewards and transitions are made of
n_atoms: 128  # points that a next state can be
instance: 0   # which random problem
about:
  text: An MDP that meets Long and Han's Theorem 3 for its kernel. Exact Q*.
