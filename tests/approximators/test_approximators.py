"""Kernels, ridge regressions and the network, against other libraries and their definitions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn import kernel_ridge
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from rlfa_bench.approximators.kernel_ridge import KernelRidge, Nystrom
from rlfa_bench.approximators.kernels import (
    NTK,
    FirstTermNTK,
    Gaussian,
    Laplacian,
    Linear,
    RandomFeature,
)
from rlfa_bench.approximators.linear import LinearRidge
from rlfa_bench.approximators.network import SCALINGS, Network
from rlfa_bench.approximators.scikit_learn import ScikitLearn
from rlfa_bench.approximators.trained_network import TrainedNetwork
from rlfa_bench.core.checks import InputError

KERNELS = [Linear(), Gaussian(0.7), Laplacian(1.3), NTK(), FirstTermNTK(), RandomFeature()]
each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=repr)
rng_of = np.random.default_rng
X, POINTS = rng_of(0).normal(size=(150, 5)) / 2, rng_of(1).normal(size=(40, 5)) / 2
Y = np.abs(X[:, 0]) - X[:, 1] + 0.1 * rng_of(2).normal(size=len(X))


@pytest.mark.parametrize("offset", [0, 0.3, 10, 1e6])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(dim=st.integers(1, 70), n=st.integers(1, 30), m=st.integers(1, 90))
def test_radial_kernels_agree_with_scipys_distances(dim, n, m, offset):
    points = offset + rng_of(dim).normal(size=(n + m, dim)) / dim**0.5
    x, y = points[:n], points[n - 1 :]  # with a point in common
    distances = cdist(x, y)
    np.testing.assert_allclose(Gaussian(0.7)(x, y), np.exp(-0.7 * distances**2), 0, atol=1e-13)
    np.testing.assert_allclose(Laplacian(1.3)(x, y), np.exp(-1.3 * distances), atol=1e-12)


def test_relu_kernels_agree_with_monte_carlo():
    x = np.vstack([POINTS[:5], -POINTS[0], 2 * POINTS[0], np.zeros(5)])
    before = x @ rng_of(0).normal(size=(5, 400_000)) / 5**0.5
    outer = np.maximum(before, 0) @ np.maximum(before, 0).T / before.shape[1]
    inner = (x @ x.T) * ((before > 0) @ (before > 0).T.astype(float)) / before.shape[1]
    np.testing.assert_allclose(RandomFeature()(x, x), outer, rtol=0.02, atol=3e-4)
    np.testing.assert_allclose(FirstTermNTK()(x, x), inner, rtol=0.02, atol=3e-4)
    np.testing.assert_allclose(NTK()(x, x), inner + outer, rtol=0.02, atol=6e-4)


def test_relu_kernels_keep_their_digits_at_every_angle():
    near = np.geomspace(1e-12, 1, 200)
    angles = np.concatenate([[0, np.pi], near, np.pi - near, np.linspace(0, np.pi, 500)])
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    expected = np.cos(angles) * (np.pi - angles) / (2 * np.pi)
    np.testing.assert_allclose(FirstTermNTK()(circle[:1], circle)[0], expected, rtol=0, atol=1e-14)


def test_the_gradients_of_a_wide_network_have_the_tangent_kernel():
    network = Network(100_000)
    gradients = network.jacobian(network.initial(5, rng_of(0)), POINTS[:4])
    np.testing.assert_allclose(gradients @ gradients.T, NTK()(POINTS[:4], POINTS[:4]), atol=0.02)


@each_kernel
def test_kernels_are_positive_semi_definite_with_the_stated_diagonal(kernel):
    gram = kernel(X, X)
    np.testing.assert_allclose(gram, gram.T, atol=1e-14)
    np.testing.assert_allclose(gram.diagonal(), kernel.diagonal(X), atol=1e-14)
    assert np.linalg.eigvalsh(gram)[0] > -1e-11


@each_kernel
def test_kernel_ridge_agrees_with_scikit_learn(kernel):
    theirs = kernel_ridge.KernelRidge(0.3 * len(X) ** 0.5, kernel="precomputed")
    expected = theirs.fit(kernel(X, X), Y).predict(kernel(POINTS, X))
    for approximator in KernelRidge(kernel, 0.3), Nystrom(kernel, len(X), 0.3):
        regression = approximator.on(X, rng_of(0))
        np.testing.assert_allclose(regression.fit(Y)(POINTS), expected, atol=1e-7)
        np.testing.assert_allclose(regression.at(POINTS)(Y), expected, atol=1e-7)


def test_nystrom_approaches_the_exact_fit_with_its_rank():
    exact = KernelRidge(Gaussian()).on(X).fit(Y)(POINTS)
    fits = [Nystrom(Gaussian(), rank).on(X, rng_of(0)).fit(Y)(POINTS) for rank in (8, 32, 128)]
    gaps = [np.abs(fit - exact).mean() for fit in fits]
    assert gaps[0] > 2 * gaps[1] > 4 * gaps[2] > 0


def test_linear_ridge_agrees_with_scikit_learn():
    expected = Ridge(2.0, fit_intercept=False).fit(X, Y).predict(POINTS)
    np.testing.assert_allclose(LinearRidge(2.0).on(X).fit(Y)(POINTS), expected)


def test_without_a_penalty_the_least_norm_decides():
    weights = LinearRidge(0).on(X[:3]).weights(Y[:3])
    np.testing.assert_allclose(weights, np.linalg.pinv(X[:3]) @ Y[:3], atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("width", [1, 7, 700])
def test_the_network_and_its_derivatives(scaling, width):
    network, theta = Network(width, scaling), rng_of(3).normal(size=(6, width))
    factor = width**-0.5 if scaling == "ntk" else 1 / width
    expected = factor * np.maximum(X @ theta[:-1], 0) @ theta[-1]
    np.testing.assert_allclose(network.values(theta, X), expected, atol=1e-12)
    step = 1e-8 * rng_of(4).normal(size=theta.shape)
    change = network.values(theta + step, X) - network.values(theta, X)
    jacobian = network.jacobian(theta, X)
    np.testing.assert_allclose(jacobian @ step.ravel(), change, atol=1e-12)
    np.testing.assert_allclose(network.pullback(theta, X, Y).ravel(), Y @ jacobian, atol=1e-12)


def test_a_gradient_in_parts_is_the_sum_of_them():
    network, theta = Network(700), rng_of(3).normal(size=(6, 700))
    many = network.pullback(theta, np.tile(X, (20, 1)), np.tile(Y, 20))
    np.testing.assert_allclose(many, 20 * network.pullback(theta, X, Y), atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_the_training_gradient_agrees_with_finite_differences(scaling):
    training = TrainedNetwork(6, scaling, penalty=0.5).on(X, rng_of(0))
    theta = training.start + 0.3 * rng_of(1).normal(size=training.start.shape)

    def loss(flat):
        return training.objective(flat.reshape(theta.shape), Y, 0.5)[0]

    gradient = training.objective(theta, Y, 0.5)[1].ravel()
    np.testing.assert_allclose(gradient, approx_fprime(theta.ravel(), loss), atol=1e-6)


def test_mean_field_training_ends_on_the_objective_90_and_ignores_an_outlier():
    targets = np.r_[1000.0, Y[1:]]
    training = TrainedNetwork(16, steps=2000, penalty=0.1).on(X, rng_of(0))
    fitted, cap = training.fit(targets), np.log(len(X)) ** 2
    norms = np.abs(fitted.theta[-1]) * np.linalg.norm(fitted.theta[:-1], axis=0)
    paper = np.minimum(cap, (targets - fitted(X)) ** 2).mean() + training.penalty * norms.mean()
    assert training.objective(fitted.theta, targets, cap)[0] == pytest.approx(paper, rel=0.01)
    assert np.abs(fitted(POINTS) - np.abs(POINTS[:, 0]) + POINTS[:, 1]).mean() < 0.08


def test_only_a_wide_network_is_close_to_ntk_regression():
    limit = KernelRidge(NTK(), 0.1).on(X).fit(Y)(POINTS)
    fits = [TrainedNetwork(m, "ntk", 60, 0.1).on(X, rng_of(0)).fit(Y) for m in (16, 4096)]
    narrow, wide = (np.abs(fit(POINTS) - limit).mean() for fit in fits)
    assert wide < narrow / 3


def test_a_scikit_learn_regressor_is_cloned_and_seeded():
    regressor = ExtraTreesRegressor(3)
    fits = [ScikitLearn(regressor).on(X, rng_of(seed)).fit(Y)(POINTS) for seed in (0, 0, 1)]
    assert np.array_equal(fits[0], fits[1]) and not np.array_equal(fits[0], fits[2])
    assert not hasattr(regressor, "estimators_")


def test_a_size_beyond_memory_is_refused_with_the_estimate_and_the_way_out():
    inputs = np.zeros((2_000_000, 1))
    with pytest.raises(InputError, match=r"32,000\.0 GB.*algo/approximator=nystrom"):
        KernelRidge(Gaussian()).on(inputs)
    assert Nystrom(Gaussian(), 16).memory(*inputs.shape) < 1e9


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gaussian(0), "alpha"),
        (lambda: KernelRidge(Gaussian), "kernel must be"),
        (lambda: KernelRidge(Gaussian(), penalty=0), "penalty"),
        (lambda: NTK()(X, X[:, :2]), "shapes"),
        (lambda: Network(8, "lazy"), "scaling"),
        (lambda: ScikitLearn("tree"), "scikit-learn regressor"),
        (lambda: LinearRidge().on(X * np.nan), "finite"),
        (lambda: LinearRidge().on(X).fit(Y[1:]), "one for each input"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
