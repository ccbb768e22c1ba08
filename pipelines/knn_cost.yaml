title: The time complexity that Zhao and Lai state, in counted work
about: >-
  With a search tree, the paper puts one step at O(d·ln T): so N sweeps offline take O(N·d·T·ln T), and
  the online method O(d·T·ln T). This counts the distances that a step measures in kd-trees, which
  repeats exactly where seconds would not. The count favours the statement, as the trees' upkeep is
  free. It judges the method as the paper describes it, which lists each neighbourhood. The built-in
  learners do not: on a line, the offline one gets the stated cost from prefix sums.
set:
  env: waves
  algo: knn_work
  seeds: auto
  max_seeds: 48
  sampling.sizes: ${powers:10,15}
grid:
  env.dim: [1, 2]
arms:
  offline: {}
  online: {set: {algo.beta: "${calc:'${env.gamma} ** ((${env.dim} + 2) / (${env.dim} + 3))'}"}}
  fixed_k: {set: {algo.k: 32}}
  growing_k: {set: {algo.k_exponent: 0.25, algo.k_scale: 16}}
  faster_k: {set: {algo.k_exponent: "${calc:'2.5 / (${env.dim} + 2)'}"}}
  tree:
    set: {sampling.sizes: [16384]}
    grid: &dims {env.dim: [4, 6, 8, 12]}
  scan:
    set: {sampling.sizes: [16384], algo.leaf_size: 16384}
    grid: *dims
claims:
  - &step
    title: A step of an offline sweep takes O(ln T) work
    source: Zhao and Lai, section IV
    arms: offline
    controls: growing_k
    metric: distances
    exponent: 0
    log_power: 1
    total: false
    no_learning: 1  # a scan
    known: {verdict: slower, reason: "The stated cost leaves out k, which grows as T^(2/(d+2))."}
  - <<: *step
    title: A step of the online method takes O(ln T) work
    source: Zhao and Lai, section V
    arms: online
  - <<: *step
    title: With k fixed, a step does take O(ln T) work
    source: our derivation
    arms: fixed_k
    known: []
  - title: With the paper's k, a step takes O(T^(2/(d+2))) work
    source: our derivation
    arms: [offline, online]
    controls: faster_k
    metric: distances
    exponent: 2 / (env.dim + 2)
    total: false
    known:
      arms: faster_k
      only: env.dim == 2
      verdict: matches
      reason: >-
        Not caught. At these sizes many of the distances are to samples just outside the neighbourhood,
        whose number grows only as √k.
  - title: The work grows only linearly with d
    source: Zhao and Lai, section VI-A
    arms: [tree, scan]
    metric: distances * env.dim
    axis: env.dim
    exponent: 1
    no_near_miss: The tree itself breaks the claim.
    known:
      arms: tree
      verdict: slower
      reason: >-
        As d grows a tree excludes ever fewer samples. A scan is linear in d, but takes T distances a step.
quick:
  set: {seeds: 2, sampling.sizes: [256, 512, 1024]}
