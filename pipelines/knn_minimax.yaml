title: The minimax rate of both nearest-neighbour methods, on their worst problem
about: >-
  On any one problem a wrong k can look fast. So at each size this takes the hardest of a family of
  waves, and judges the error averaged over states and actions, which has no logarithm to hide a
  slower power. The controls tune k for T^(−1/(d+3)). Too many neighbours show where rewards are free
  of noise, and too few where they are loud, so the claim is tested on both. Terms that fade faster
  than the rate steepen every slope, by up to 0.02 here: the scatter of the neighbours, the box's
  faces, and the noise that all states share.
set:
  env: waves
  env.gap: 1
  # With a whole number of widths in the box, each face then cuts the middle of a slope. A trough
  # on a face would add three times as much to the error.
  env.phase: 0.5
  seeds: auto
  max_seeds: 96
  sampling.sizes: ${powers:11,15}
  sampling.metrics: [pair_error]
grid:
  env.dim: [1, 2]
arms:
  # The paper's k as it stands: the scatter adds a share of about 1/k, so a smaller one would not do.
  # The hardest width is about the neighbourhoods' radius, and the widths reach past it at both ends.
  offline_quiet:
    set: {algo: knn_offline, env.noise: 0}
    grid: &narrow {env.width: [0.25, 0.1667, 0.125, 0.0909, 0.0625, 0.04348, 0.03125, 0.02222]}
  offline_large_k:
    set: {algo: knn_offline, env.noise: 0, algo.k_exponent: &many "${calc:'3 / (${env.dim} + 3)'}"}
    grid: &wide {env.width: [0.3333, 0.25, 0.1667, 0.125, 0.0909, 0.0625]}
  online_quiet:
    set: {algo: knn_online, env.noise: 0}
    grid: *narrow
  online_large_k:
    set: {algo: knn_online, env.noise: 0, algo.k_exponent: *many}
    grid: *wide
  # Under loud noise the width hardly matters. The noise that all states share adds about 3k/T,
  # so k takes a smaller constant, which the theorems leave open.
  offline_loud:
    set: &loud {algo: knn_offline, env.noise: 1, algo.k_scale: "${calc:'${env.dim} / 4'}"}
    grid: &sparse {env.width: [0.125, 0.03125]}
  offline_small_k:
    set: {<<: *loud, algo.k_exponent: &few "${calc:'2 / (${env.dim} + 3)'}"}
    grid: *sparse
  online_loud:
    set: {<<: *loud, algo: knn_online}
    grid: *sparse
  online_small_k:
    set: {<<: *loud, algo: knn_online, algo.k_exponent: *few}
    grid: *sparse
claims:
  - &minimax
    title: The offline method's worst mean error falls as T^(−1/(d+2)), with no logarithm
    source: Zhao and Lai, Theorem 1 and section VI-B
    arms: [offline_quiet, offline_loud]
    controls: [offline_large_k, offline_small_k]
    metric: pair_error
    worst_over: env.width
    exponent: -1 / (env.dim + 2)
    bound: tight
    assumes: [ZL1, ZL2]
  - <<: *minimax
    title: The online method's worst mean error falls as T^(−1/(d+2)), with no logarithm
    source: Zhao and Lai, Theorem 3 and section VI-B
    arms: [online_quiet, online_loud]
    controls: [online_large_k, online_small_k]
observations:
  - title: On one wide wave alone, too many neighbours pass
    arms: offline_large_k
    only: env.width == 0.25
    metric: pair_error
    exponent: -1 / (env.dim + 2)
quick:
  set: {seeds: 2, sampling.sizes: [512, 1024, 2048]}
  grid: {env.dim: [1], env.width: [0.25, 0.0625]}
