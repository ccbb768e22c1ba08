defaults:
  - kernel_ucb
  - _self_
_target_: rlfa_bench.algorithms.ucb_compiled.CompiledUCB
about:
  text: kernel_ucb in one compiled loop, for long runs on a table.
