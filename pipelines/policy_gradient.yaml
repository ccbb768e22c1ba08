title: Policy gradient, vanilla and natural
about: >-
  Algorithm 3 and its natural form, with each policy's loss computed from the model. The paper
  gives them no rate, so the claims are comparisons. Both forms are shown at three step sizes, and
  are compared at the same one.
set:
  env: linear_mdp
  algo: policy_gradient
  seeds: 6
  sampling.sizes: ${powers:2,11}
arms:
  vanilla: {grid: &steps {algo.learning_rate: [0.1, 1, 10]}}
  natural: {set: {algo: natural_policy_gradient}, grid: *steps}
  untrained: {set: {algo.learning_rate: 0}}
  vanilla_network: {set: {algo/scores: network, sampling.sizes: "${powers:2,9}"}}
  natural_network:
    set: {algo: natural_policy_gradient, algo/scores: network, sampling.sizes: "${powers:2,9}"}
  vanilla_by_batch:
    set: {sampling.sizes: [512]}
    grid: &batches {algo.batch: [2, 8, 32, 128, 512], algo.baseline: [true, false]}
  natural_by_batch:
    set: {algo: natural_policy_gradient, sampling.sizes: [512]}
    grid: *batches
claims:
  - title: Training lowers the loss of the first, uniform policy
    source: Long and Han, Algorithm 3
    arms: [vanilla, natural]
    metric: suboptimality
    against: untrained
    only: algo.learning_rate <= 1
  - title: At the smallest step size, the natural gradient ends lower
    source: no theorem; a comparison of the two forms
    arms: natural
    metric: suboptimality
    against: vanilla
    only: algo.learning_rate == 0.1
observations:
  - title: Loss against iterations
    arms: [vanilla, natural]
    metric: suboptimality
    fit_where: size >= 128
    panels: [algo.learning_rate]
  - title: Loss against iterations, with a network's scores
    arms: [vanilla_network, natural_network]
    metric: suboptimality
    fit_where: size >= 128
  - title: Loss after 512 iterations, against the batch size
    arms: [vanilla_by_batch, natural_by_batch]
    metric: suboptimality
    axis: algo.batch
    fit: false
quick:
  set: {seeds: 2, sampling.sizes: [2, 4, 8]}
