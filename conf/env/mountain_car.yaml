_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: MountainCar-v0
gamma: 0.99
options: {}  # for gymnasium.make
scale: [1.8, 0.14]  # observations are divided by this, so that distances weigh them alike
about:
  text: Gymnasium's MountainCar. No Q* is known, so only the greedy policy's return is measured.
  sizes: ${powers:8,14}
