defaults:
  - nystrom
  - _self_
penalty: 0.01  # for accuracy, where the paper's λ = n^(−1/2) need not be followed
