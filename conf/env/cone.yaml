_target_: rlfa_bench.envs.cone.Cone
dim: 1
gamma: 0.5
n_actions: 2
noise: 0.5  # standard deviation of the noise on rewards
about:
  text: Regression on a cone-shaped reward, the hard case of Zhao and Lai's section VI-B. Exact Q*.
