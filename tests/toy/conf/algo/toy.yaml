_target_: toy.PowerLaw
slope: -0.5
noise: 0.02
pause: 0
fault: null
fault_seed: 1
about:
  text: A power law with noise.
  env: nowhere
  claims:
    - {metric: error, exponent: -0.5 / env.dim, assumes: toy}
