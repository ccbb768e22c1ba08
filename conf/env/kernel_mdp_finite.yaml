defaults:
  - kernel_mdp
  - _self_
_target_: rlfa_bench.envs.horizon.sphere.finite_kernel_mdp
n_atoms: 32
about:
  text: kernel_mdp with its atoms as the only states. Exact Q*.
