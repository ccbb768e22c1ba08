_target_: optimistic_q.OptimisticQ
bonus: 0.1
about:
  text: Tabular Q-learning with a bonus.
  env: chain
