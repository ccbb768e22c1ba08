"""The theory functions as a careful user would write them with NumPy, SciPy and CVXPY."""

import itertools

import numpy as np
from scipy import linalg, optimize, special
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist


def laplacian(x, y):
    distances = cdist(x, y)
    return np.exp(np.negative(distances, out=distances), out=distances)


def gaussian(x, y):
    squares = cdist(x, y, "sqeuclidean")
    return np.exp(np.negative(squares, out=squares), out=squares)


def root_of(gram):
    try:
        return linalg.cholesky(gram, lower=True, check_finite=False)
    except linalg.LinAlgError:
        values, vectors = np.linalg.eigh(gram)
        kept = values > 1e-14 * values[-1]
        return vectors[:, kept] * np.sqrt(values[kept])


def sphere_eigenvalues(dim, n):
    """Of the Laplacian kernel, with their multiplicities, for the degrees that hold n of them."""
    degrees = np.arange(20_000)
    up_to = special.comb(degrees + dim - 1, dim - 1) + special.comb(degrees + dim - 2, dim - 1)
    counts = np.diff(up_to[: np.searchsorted(up_to, n) + 1], prepend=0)
    nodes, weights = special.roots_legendre(len(counts) + 40)
    angles = (nodes + 1) * np.pi / 2
    weights *= np.sin(angles) ** (dim - 2)
    weights *= np.exp(-2 * np.sin(angles / 2)) / weights.sum()
    cosines = np.cos(angles)
    before, now, values = np.ones(len(nodes)), cosines, [weights.sum()]
    for k in range(1, len(counts)):
        values.append(weights @ now)
        before, now = now, ((2 * k + dim - 2) * cosines * now - k * before) / (k + dim - 2)
    return np.array(values), counts


def sphere_tail(dim, n):
    values, counts = sphere_eigenvalues(dim, n)
    return 1 - values @ np.clip(n - (counts.cumsum() - counts), 0, counts)


def sphere_complexity(dim, epsilon):
    values, counts = sphere_eigenvalues(dim, 40 / epsilon**2)
    masses = np.append(values * counts, 1 - values @ counts)
    return dual_value(masses, np.append(values, 0) / epsilon**2)


def sample_tail(kernel, points, n):
    values = linalg.eigvalsh(kernel(points, points), overwrite_a=True, check_finite=False)
    return values[:-n].sum() / len(points)


def whitened(design, points):
    root = root_of(laplacian(design, design))
    cross = laplacian(points, design).T
    return linalg.solve_triangular(root, cross, lower=True, overwrite_b=True, check_finite=False)


def power_function(design, points):
    values = whitened(design, points)
    return np.sqrt(1 - np.einsum("ij,ij->j", values, values))


def worst_l2_error(design, points):
    values = whitened(design, points)
    covariance = laplacian(points, points) - values.T @ values
    return np.sqrt(eigsh(covariance, 1, which="LA", tol=1e-6)[0][0] / len(points))


def greedy_design(candidates, n):
    squares, basis, chosen = np.ones(len(candidates)), np.empty((n, len(candidates))), []
    for k in range(n):
        chosen.append(best := squares.argmax())
        row = laplacian(candidates[[best]], candidates)[0] - basis[:k, best] @ basis[:k]
        basis[k] = row / np.sqrt(squares[best])
        squares -= basis[k] ** 2
    return chosen


def dual_value(squares, stiffness):
    found = optimize.minimize_scalar(
        lambda t: (squares / (t + (1 - t) * stiffness)).sum(),
        bounds=(0, 1),
        options={"xatol": 1e-8},
    )
    return np.sqrt(found.fun)


def responses_by_spectrum(root, rhos, nu, epsilon):
    weighted = root * np.sqrt(nu)[:, None]
    variances, rotation = np.linalg.eigh(weighted.T @ weighted)
    squares, stiffness = (rhos @ root @ rotation) ** 2, np.maximum(variances, 0) / epsilon**2
    if len(rhos) == 1:
        return dual_value(squares[0], stiffness)
    low, high = np.zeros((len(rhos), 1)), np.ones((len(rhos), 1))
    for _ in range(20):
        t = (low + high) / 2
        divisors = t + (1 - t) * stiffness
        falls = ((squares / divisors**2) @ (1 - stiffness) > 0)[:, None]
        low, high = np.where(falls, t, low), np.where(falls, high, t)
    return np.sqrt((squares / divisors).sum(axis=1))


def response_by_slsqp(root, rho, nu, epsilon):
    mean, form = rho @ root, root.T * nu @ root / epsilon**2
    balls = {
        "type": "ineq",
        "fun": lambda w: [1 - w @ w, 1 - w @ form @ w],
        "jac": lambda w: [-2 * w, -2 * form @ w],
    }
    start, options = np.zeros(len(mean)), {"maxiter": 2000, "ftol": 1e-7}
    found = optimize.minimize(
        lambda w: (-mean @ w, -mean), start, jac=True, constraints=balls, options=options
    )
    return -found.fun


def response_by_cvxpy(root, rho, nu, epsilon, solver):
    import cvxpy

    w, weighted = cvxpy.Variable(root.shape[1]), root * np.sqrt(nu)[:, None]
    balls = [cvxpy.norm(w) <= 1, cvxpy.norm(weighted @ w) <= epsilon]
    return cvxpy.Problem(cvxpy.Maximize(rho @ root @ w), balls).solve(solver)


def every_law(moves, initial):
    """Rows of probabilities on pairs, for every step and deterministic policy."""
    _, n_states, n_actions, _ = moves.shape
    rules = np.eye(n_actions)[list(itertools.product(range(n_actions), repeat=n_states))]
    states, laws = initial[None], []
    for step in moves:
        laws.append((states[:, None, :, None] * rules).reshape(-1, n_states * n_actions))
        states = laws[-1] @ step.reshape(-1, n_states)
    return np.vstack(laws)


def complexity(root, rhos, epsilon):
    """Minimises a level that every response must stay under."""
    n = len(root)

    def responses(nu):
        return responses_by_spectrum(root, rhos, np.maximum(nu, 1e-12), epsilon)

    found = optimize.minimize(
        lambda x: (x[-1], np.eye(n + 1)[-1]),
        np.append(np.full(n, 1 / n), 1),
        jac=True,
        bounds=[(0, 1)] * (n + 1),
        constraints=[
            {"type": "eq", "fun": lambda x: x[:-1].sum() - 1},
            {"type": "ineq", "fun": lambda x: x[-1] - responses(x[:-1])},
        ],
        options={"ftol": 1e-3},
    )
    return responses(found.x[:-1]).max()


def occupancy(moves, initial, policy):
    states, laws = initial, []
    for step, rule in zip(moves, policy, strict=True):
        laws.append(states[:, None] * rule)
        if len(laws) < len(moves):
            states = laws[-1].ravel() @ step.reshape(-1, len(states))
    return np.array(laws)


def pi_norm(moves, initial, function):
    values = own = np.column_stack([function.max(axis=1), -function.min(axis=1)])
    for step in moves[-2::-1]:
        later = (step.reshape(function.size, -1) @ values).reshape(*function.shape, -1)
        values = np.hstack([own, later.max(axis=1)])
    return (initial @ values).max()


def optimal_q(moves, rewards):
    q = rewards.copy()
    for h in range(len(q) - 2, -1, -1):
        q[h] += (moves[h].reshape(q[h].size, -1) @ q[h + 1].max(axis=1)).reshape(q[h].shape)
    return q


def greedy_loss(moves, rewards, initial, estimate):
    q, choices = optimal_q(moves, rewards), np.eye(rewards.shape[-1])
    greedy, best = choices[estimate.argmax(axis=-1)], choices[q.argmax(axis=-1)]
    weights = occupancy(moves, initial, greedy).sum(axis=-1, keepdims=True) * (best - greedy)
    return np.vdot(weights, q), np.vdot(weights, q - estimate)


def shrinkage(values, inside, radius):
    def excess(mu):
        return values @ (inside / (values + mu)) ** 2 - radius**2

    return optimize.brentq(excess, 0, 1e9) if excess(0) > 0 else 0


def closure(gram, moves, rewards, constant, tests):
    """The residual of Q*, after the same work on as many other functions as ours tries."""
    values, vectors = np.linalg.eigh(gram / len(gram))
    kept = values > 1e-14 * values[-1]
    values, vectors, rng = values[kept], vectors[:, kept], np.random.default_rng(0)
    q, worst = optimal_q(moves, rewards), 0
    sizes = [*np.abs(q[1:].max(axis=-1)).max(axis=-1), 0]
    for step, reward, optimum, size in zip(moves, rewards, q, sizes, strict=True):
        tried = step.reshape(reward.size, -1) @ rng.choice([-1.0, 1.0], (len(step), 3 * tests))
        images = np.vstack([optimum.ravel(), reward.ravel() + tried.T]) / np.sqrt(len(gram))
        inside, radii = images @ vectors, constant * (1 + np.append(size, np.ones(3 * tests)))
        mu = np.array([shrinkage(values, *each) for each in zip(inside, radii, strict=True)])
        nearest = (inside * values / (values + mu[:, None])) @ vectors.T
        worst = max(worst, np.linalg.norm(images - nearest, axis=1)[0])
    return worst


def ball_fit_by_spectrum(inputs, targets):
    values, vectors = np.linalg.eigh(laplacian(inputs, inputs))
    inside = targets @ vectors
    return vectors @ (inside / (values + shrinkage(values, inside, 1)))


def ball_fit_by_gradients(inputs, targets):
    from scipy.sparse.linalg import LinearOperator, cg

    gram, solution = laplacian(inputs, inputs), np.zeros(len(inputs))

    def log_norm(log_mu):
        shifted = LinearOperator(gram.shape, lambda v: gram @ v + np.exp(log_mu) * v, dtype=float)
        solution[:] = cg(shifted, targets, solution, rtol=1e-7)[0]
        return np.log(solution @ targets - np.exp(log_mu) * solution @ solution)

    optimize.newton(log_norm, np.log(len(inputs)) / 2, x1=np.log(len(inputs)) / 2 + 0.5, tol=1e-6)
    return solution


def network_loss_in_ball(inputs, targets, width, steps):
    """L-BFGS on weights that are rescaled into the ball."""
    shape = (inputs.shape[1] + 1, width)

    def objective(free):
        length = np.linalg.norm(free)
        theta = (np.sqrt(2) / length * free[:-1]).reshape(shape)
        hidden = np.maximum(inputs @ theta[:-1], 0)
        misses = hidden @ theta[-1] - targets
        inner = (inputs.T * misses) @ (hidden > 0) * theta[-1]
        slope = np.append(np.vstack([inner, misses @ hidden]), 0) * 2 / len(inputs)
        return np.mean(misses**2), np.sqrt(2) / length * (slope - slope @ free / length**2 * free)

    start = np.random.default_rng(0).standard_normal(shape[0] * width + 1)
    options = {"maxiter": steps, "ftol": 0, "gtol": 0}
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options).fun


def top_on_sphere(reward, hints, starts):
    def depth(x):
        return -reward(x[None] / np.linalg.norm(x))[0]

    leaders = hints[np.argsort(-reward(hints))[:starts]]
    return max(-optimize.minimize(depth, start, method="L-BFGS-B").fun for start in leaders)


def walk_step(points, actions, delta):
    """The first step of M_{3,H,δ}."""
    x, y, z = points.T
    polar, ring = np.arccos(x) + np.where(actions, -delta, delta), np.hypot(y, z)
    stretch = np.sin(polar) / ring
    return np.column_stack([np.cos(polar), y * stretch, z * stretch])
