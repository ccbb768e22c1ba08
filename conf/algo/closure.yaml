_target_: rlfa_bench.probes.closure.BellmanClosure
kernel: null    # null is the environment's own, or else the linear one
constant: null  # C of the ball of radius C(1 + ‖f‖); null is the whole space
about:
  text: Probe. How far Q*, Q^π and Bellman images lie from a function class (Properties 1 to 4).
  env: linear_mdp
