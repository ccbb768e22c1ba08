defaults:
  - generative_horizon
  - override design: optimised
  - _self_
about:
  text: generative_horizon with the sampling distribution of Long and Han's Algorithm 4.
