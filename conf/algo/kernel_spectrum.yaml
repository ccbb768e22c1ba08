_target_: rlfa_bench.probes.spectra.KernelSpectrum
samples: null  # a number also estimates the tail from that many random points
about:
  text: Probe. The eigenvalue tail of a kernel on the sphere, exactly.
  env: sphere_bandit
