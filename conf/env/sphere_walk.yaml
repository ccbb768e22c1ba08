defaults:
  - /kernel: laplacian  # whose unit ball holds the rewards; change with kernel@env.kernel=ntk
  - _self_
_target_: rlfa_bench.envs.horizon.sphere_walk.SphereWalk
dim: 3        # states lie on the unit sphere of R^dim
horizon: 4
turns: 4      # δ = π/turns
starts: null  # null starts on the whole lattice; a number, on that many random points
cap: 3.1416   # first states lie within this angle of the pole; π is the paper's
instance: 0   # which random rewards
about:
  text: Long and Han's second hard family, M_{d,H,δ}. Deterministic turns on a sphere. Exact Q*.
