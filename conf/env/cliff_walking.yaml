_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: CliffWalking-v1
gamma: 0.9
options:  # for gymnasium.make
  is_slippery: false
about:
  text: Gymnasium's CliffWalking. Exact Q* from its transition table.
  sampling: [generative]  # a random walk seldom gets near the goal
