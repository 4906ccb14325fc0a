"""The points, and a network with one hidden layer that learns their classes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline_core.training.batches import CLASSES, PER_CLASS, Integers

Floats = NDArray[np.floating]

# With this seed and the program's, each accuracy is near the mean of many seeds.
SEED = 24
FRESH = 1000  # Points that the model is tested on, and never trains on.
# They surround the origin, since a network learns slowly from inputs that are not centred.
CENTRES = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
_DEVIATION = 0.45
_HIDDEN_UNITS = 16
_WEIGHT_DEVIATION = 0.15
_RATE = 0.3


class Network(NamedTuple):
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats

    def hidden(self, points: Floats) -> Floats:
        return np.tanh(points @ self.hidden_weights + self.hidden_biases)

    def scores(self, points: Floats) -> Floats:
        """A row for each point. The model answers with the class whose score is highest."""
        return self.hidden(points) @ self.output_weights + self.output_biases

    def gradient(self, points: Floats, labels: Integers) -> "Network":
        """The gradient of the batch's mean cross-entropy."""
        hidden, odds = self.hidden(points), np.exp(self.scores(points))
        error = (odds / odds.sum(1, keepdims=True) - np.eye(len(CLASSES))[labels]) / len(points)
        hidden_error = error @ self.output_weights.T * (1 - hidden**2)
        return Network(points.T @ hidden_error, hidden_error.sum(0), hidden.T @ error, error.sum(0))

    def after(self, points: Floats, labels: Integers) -> "Network":
        """The network after one step of plain gradient descent."""
        pairs = zip(self, self.gradient(points, labels), strict=True)
        return Network(*(weights - _RATE * slope for weights, slope in pairs))


class Training(NamedTuple):
    points: Floats  # In stored order.
    batches: Integers  # The indices of each batch's points.
    labels: Integers  # The classes of each batch's points.
    networks: list[Network]  # Before the first batch, and after each.
    fresh: Floats  # Equally many of each class, one class after another.

    def accuracy(self, step: int, of_class: int | None = None) -> int:
        """The percentage of fresh points whose class the model names."""
        answers = self.networks[step].scores(self.fresh).argmax(1).reshape(len(CLASSES), -1)
        right = answers == np.arange(len(CLASSES))[:, None]
        counted = right if of_class is None else right[of_class]
        return round(100 * int(counted.sum()) / int(counted.size))


def train(batches: Integers, seed: int = SEED) -> Training:
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    random = np.random.RandomState(seed)
    points = random.normal(CENTRES[_labels(PER_CLASS)], _DEVIATION)
    fresh = random.normal(CENTRES[_labels(FRESH // len(CLASSES))], _DEVIATION)
    networks = [
        Network(
            random.normal(0, _WEIGHT_DEVIATION, (2, _HIDDEN_UNITS)),
            np.zeros(_HIDDEN_UNITS),
            random.normal(0, _WEIGHT_DEVIATION, (_HIDDEN_UNITS, len(CLASSES))),
            np.zeros(len(CLASSES)),
        )
    ]
    labels = batches // PER_CLASS
    for batch, classes in zip(batches, labels, strict=True):
        networks.append(networks[-1].after(points[batch], classes))
    return Training(points, batches, labels, networks, fresh)


def _labels(per_class: int) -> Integers:
    return np.repeat(np.arange(len(CLASSES)), per_class)
