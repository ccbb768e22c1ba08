_target_: rlfa_bench.approximators.scikit_learn.ScikitLearn
regressor:  # any regressor; add its settings as in +algo.approximator.regressor.max_depth=8
  _target_: sklearn.tree.DecisionTreeRegressor
