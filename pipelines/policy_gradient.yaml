title: Policy gradient, vanilla and natural
about: >-
  Algorithm 3 and its natural form, with each policy's loss computed from the model. The paper
  gives them no rate, so the claims are our own comparisons. Learning which actions are good on
  average already lowers the loss, so training is held to the best policy that ignores the state.
  Both forms are shown at three step sizes, and are compared at the same one.
set:
  env: linear_mdp
  algo: policy_gradient
  seeds: auto
  max_seeds: 24
  sampling.sizes: ${powers:2,11}
arms:
  vanilla: {grid: &steps {algo.learning_rate: [0.1, 1, 10]}}
  natural: {set: {algo: natural_policy_gradient}, grid: *steps}
  untrained: {set: {algo.learning_rate: 0}}
  vanilla_network: {set: {algo/scores: network, seeds: 3, sampling.sizes: "${powers:2,9}"}}
  natural_network:
    set: {algo: natural_policy_gradient, algo/scores: network, seeds: 3, sampling.sizes: "${powers:2,9}"}
  vanilla_by_batch:
    set: {seeds: 3, sampling.sizes: [512]}
    grid: &batches {algo.batch: [2, 8, 32, 128, 512], algo.baseline: [true, false]}
  natural_by_batch:
    set: {algo: natural_policy_gradient, seeds: 3, sampling.sizes: [512]}
    grid: *batches
claims:
  - title: With a step size up to 1, training ends with less loss than any policy that ignores the state
    source: our own comparison, for Long and Han's Algorithm 3
    arms: [vanilla, natural]
    controls: untrained
    metric: suboptimality
    at_most: 0.594  # the least loss of all 4^5 sequences of actions
    average: arithmetic
    only: algo.learning_rate <= 1 and size == 2048
  - title: At the smallest step size, the natural gradient ends lower
    source: our own comparison; the paper states none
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
  arms:
    vanilla: &thin
      set: {algo.batch: 2, sampling.sizes: [128, 512, 2048]}
      grid: {algo.learning_rate: [0.1]}
    natural: *thin
    untrained: {set: {algo.batch: 2, sampling.sizes: [2048]}}
