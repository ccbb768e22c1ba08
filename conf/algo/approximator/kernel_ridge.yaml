defaults:
  - /kernel: gaussian  # change with kernel@algo.approximator.kernel=ntk
  - _self_
_target_: rlfa_bench.approximators.kernel_ridge.KernelRidge
penalty: 1.0  # λ = penalty·n^(−penalty_exponent)
penalty_exponent: 0.5
