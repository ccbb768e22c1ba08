_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: FrozenLake-v1
gamma: 0.9
options:  # for gymnasium.make
  map_name: 4x4
  is_slippery: true
about:
  text: Gymnasium's FrozenLake. Exact Q* from its transition table.
  sampling: [generative]  # a random walk seldom gets near the goal
