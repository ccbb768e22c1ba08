_target_: rlfa_bench.probes.knn_work.KNNWork
k: null           # a number, or null for ⌈k_scale·((1−β)T)^k_exponent⌉
k_exponent: null  # null is the paper's 2/(d+2)
k_scale: 1.0
beta: 0.0         # the share of the past that is forgotten; 0 is the offline method
leaf_size: 10     # a leaf holds up to twice as many samples; T or more makes the search a scan
about:
  text: Probe. The distances that a kd-tree measures in one step of Zhao and Lai's methods.
  env: waves
