_target_: rlfa_bench.algorithms.knn_online.OnlineKNN
gamma: ${env.gamma}
k: null           # a number, or null for ⌈k_scale·((1−β)t)^k_exponent⌉
k_exponent: null  # null is the paper's 2/(d+2)
k_scale: 1.0
beta: null        # the window is βt ≤ j < t; null is the paper's γ^((d+2)/(d+3))
norm: 2           # 1, 2 or inf
about:
  text: Online nearest-neighbour Q learning (Zhao and Lai, Algorithm 2).
  claims:
    - metric: sup_error
      exponent: -1 / (env.dim + 2)
      log_power: 1
      assumes: [ZL1, ZL2]
      source: Zhao and Lai, Theorem 3
      # The method starts from Q = 0. Sizes count once its window holds 128 steps.
      fit_where: &window (1 - (algo.beta or env.gamma ** ((env.dim + 2) / (env.dim + 3)))) * size >= 128
    - metric: mean_error
      exponent: -1 / (env.dim + 2)
      log_power: 1
      assumes: [ZL1, ZL2 or ZL3]
      source: Zhao and Lai, Theorems 3 and 4
      fit_where: *window
