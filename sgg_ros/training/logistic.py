"""Logistic regression with a ridge."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sgg_ros.arrays import Floats, Mask

_RIDGE = 0.3  # the penalty on the squared weights


def fit_logistic(inputs: Floats, happened: Mask, counts: Floats | float = 1.0) -> Floats:
    """The weights of the columns of `inputs`. `counts` says how much each row counts."""

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        logits = inputs @ weights
        loss = (counts * (np.logaddexp(0, logits) - happened * logits)).sum() + _RIDGE * weights @ weights / 2
        return loss, inputs.T @ (counts * (expit(logits) - happened)) + _RIDGE * weights

    return np.asarray(minimize(loss_and_slope, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x)
