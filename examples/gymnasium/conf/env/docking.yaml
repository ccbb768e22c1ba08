_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: docking:Docking-v0  # the module that registers it, and its name
gamma: 0.9
about:
  text: Drift towards a dock. No Q* is known, so only the greedy policy's return is measured.
  sizes: [64, 256, 1024, 4096]
