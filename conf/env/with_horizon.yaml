defaults:
  - /env@problem: control  # change with env@env.problem=cone; its gamma is not used
  - _self_
_target_: rlfa_bench.envs.horizon.from_discounted.WithHorizon
horizon: 5
cells: null  # of the truth's grid, on each axis; null is 1024, 128 or 32 by dimension
about:
  text: A continuous discounted problem run for H steps instead. Q* from a grid.
