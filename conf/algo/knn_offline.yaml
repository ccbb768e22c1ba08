_target_: rlfa_bench.algorithms.knn_offline.OfflineKNN
gamma: ${env.gamma}
k: null           # a number, auto, or null for ⌈k_scale·T^k_exponent⌉
k_exponent: null  # null is the paper's 2/(d+2)
k_scale: 1.0
norm: 2           # 1, 2 or inf
tolerance: 1.0e-6
about:
  text: Offline nearest-neighbour Q learning (Zhao and Lai, Algorithm 1).
  claims:
    - metric: sup_error
      exponent: -1 / (env.dim + 2)
      log_power: 1
      assumes: [ZL1, ZL2]
      source: Zhao and Lai, Theorem 1
    - metric: mean_error
      exponent: -1 / (env.dim + 2)
      log_power: 1
      assumes: [ZL1, ZL2 or ZL3]
      source: Zhao and Lai, Theorems 1 and 2
