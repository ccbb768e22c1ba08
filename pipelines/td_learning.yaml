title: Policy evaluation with linear features
about: >-
  On a chain whose features miss the value, TD and LSTD converge to the TD fixed point, and the
  distance to the value itself has a floor. Off policy, TD may diverge, as it does on Baird's star,
  and TDC does not. Rates are fitted from 2^14 steps, where the step sizes have settled into their
  powers. The bounds' constants depend on the problem, so there is no family.
set:
  env: feature_chain
  seeds: auto
  max_seeds: 384
  sampling.sizes: ${powers:14,21}
arms:
  averaged_td: {set: {algo: td}}
  lstd: {set: {algo: lstd}}
  last_iterate:
    set: {algo: td, algo.average: false, algo/step_size: polynomial, algo.step_size.scale: 10, algo.step_size.offset: 100}
  tdc:
    set: &off_policy {algo: tdc, sampling.target: [0.3, 0.7], sampling.behaviour: uniform}
  tdc_longer_steps:
    set:
      <<: *off_policy
      algo/step_size: polynomial
      algo.step_size.scale: 7  # so that the first step is the default's
      algo.step_size.offset: 2500
      algo.step_size.power: 0.5
  # With the step sizes of Sutton and Barto's figures 11.2 and 11.5
  td_on_baird:
    set: {env: baird, algo: td, algo.average: false, algo.step_size: 0.01, sampling.sizes: &short "${powers:6,16}"}
  tdc_on_baird:
    set: {env: baird, algo: tdc, algo.step_size: 0.005, algo.fast_step_size: 0.05, sampling.sizes: *short}
  # TDC's mean update on the star is stable only if the second step is above about 1/7 of the first.
  tdc_late_correction:
    set: {env: baird, algo: tdc, algo.step_size: 0.005, algo.fast_step_size: 0.0005, sampling.sizes: *short}
claims:
  - title: The squared distance to the TD fixed point falls as 1/T
    source: Bhandari, Russo and Singal (2018); Polyak and Juditsky (1992); Lazaric, Ghavamzadeh and Munos (2012)
    arms: [averaged_td, lstd]
    controls: last_iterate
    metric: fixed_point_error ** 2
    exponent: -1
  - title: Off policy, that of TDC falls as T^(−2/3)
    source: Xu, Zou and Liang (2019)
    arms: tdc
    controls: tdc_longer_steps
    metric: fixed_point_error ** 2
    exponent: -2/3
    log_power: 1
  - title: On Baird's star, TDC takes the projected Bellman error from 8.2 to under a tenth of that
    source: Sutton and others (2009); Sutton and Barto (2018), figure 11.5
    arms: tdc_on_baird
    controls: [tdc_late_correction, td_on_baird]
    only: size >= 4096
    metric: projected_bellman_error
    at_most: 0.82
    average: arithmetic
observations:
  - title: The distance to the value has a floor
    arms: [averaged_td, lstd]
    metric: value_error
  - title: Off-policy TD diverges on Baird's star, and TDC's value error stalls
    source: Baird (1995)
    arms: [td_on_baird, tdc_on_baird]
    metric: value_error
    exponent: -1/2
  - title: The projected Bellman error on Baird's star
    arms: [td_on_baird, tdc_on_baird]
    metric: projected_bellman_error
    fit: false
quick:
  set: {seeds: 2, sampling.sizes: [1024, 4096, 16384]}
