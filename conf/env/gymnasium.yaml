_target_: rlfa_bench.envs.from_gymnasium.from_gymnasium
id: Taxi-v4  # any environment with discrete actions
gamma: 0.9
options: {}  # for gymnasium.make, as in +env.options.max_episode_steps=100
scale: null  # a divisor for each coordinate of the observations
about:
  text: Any Gymnasium environment, by env.id. Exact Q* if it has a transition table; else return alone.
  sizes: ${powers:8,14}
