_target_: reservoir.Reservoir
gamma: 0.7
rain: 2.5  # the mean inflow
about:
  text: A reservoir that rain fills.
