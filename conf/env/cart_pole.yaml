_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: CartPole-v1
gamma: 0.95
options: {}  # for gymnasium.make
scale: [2.4, 1.0, 0.1, 1.0]  # observations are divided by this, so that distances weigh them alike
about:
  text: Gymnasium's CartPole. No Q* is known, so only the greedy policy's return is measured.
  sizes: ${powers:8,14}
