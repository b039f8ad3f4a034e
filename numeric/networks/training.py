"""Two-layer ReLU networks without biases, fitted to the squared loss by SciPy's L-BFGS."""

import numpy as np
from scipy.optimize import minimize

from numeric.networks.losses import Examples
from numeric.networks.network import Array, Layer, Network


def two_layers(hidden: Array, output: Array) -> Network:
    return Network(tuple(Layer(weight, np.zeros(len(weight))) for weight in (hidden, output)))


def initial_network(inputs: int, width: int, outputs: int, rng: np.random.Generator) -> Network:
    """Gaussian weights of variance 1 / (the number of a unit's inputs)."""
    hidden = rng.normal(scale=inputs**-0.5, size=(width, inputs))
    return two_layers(hidden, rng.normal(scale=width**-0.5, size=(outputs, width)))


def squared_loss(network: Network, examples: Examples) -> float:
    """The mean over the examples of |f - y|^2 / 2."""
    residuals = network(examples.inputs) - examples.targets
    return float(np.sum(residuals**2) / (2 * len(residuals)))


def train(initial: Network, examples: Examples, *, decay: float, steps: int) -> Network:
    """Minimise the squared loss plus decay |theta|^2 / 2, in at most `steps` iterations."""
    first, second = (layer.weight for layer in initial.layers)

    def unpack(theta: Array) -> tuple[Array, Array]:
        return theta[: first.size].reshape(first.shape), theta[first.size :].reshape(second.shape)

    def objective(theta: Array) -> tuple[float, Array]:
        hidden, output = unpack(theta)
        features = np.maximum(examples.inputs @ hidden.T, 0)
        residuals = features @ output.T - examples.targets
        slopes = residuals / len(residuals)
        hidden_gradient = ((slopes @ output) * (features > 0)).T @ examples.inputs
        gradient = np.concatenate([hidden_gradient.ravel(), (slopes.T @ features).ravel()])
        value = (np.sum(slopes * residuals) + decay * theta @ theta) / 2
        return float(value), gradient + decay * theta

    start = np.concatenate([first.ravel(), second.ravel()])
    # The default tolerances are absolute here, and would stop a noiseless fit far too early.
    # By default SciPy also stops at 15,000 evaluations, however many steps were asked for.
    options = {"maxiter": steps, "maxfun": np.inf, "ftol": 0, "gtol": 0}
    fitted = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return two_layers(*unpack(fitted.x))
