import numpy as np
import pytest

from pipeline_core import run, shuffle_order, training
from pipeline_core.training.batches import SHUFFLE_SEED, read_batches
from pipeline_core.training.model import Network, train

# The mean accuracy over 20 seeds, by buffer_size, from an implementation written apart from ours.
MEANS = {1: 65, 16: 69, 64: 87, 128: 95, 400: 97}


def batches(buffer_size, seed=SHUFFLE_SEED):
    return shuffle_order(400, buffer_size, seed).reshape(50, 8)


@pytest.mark.parametrize("buffer_size", [*MEANS, 2, 399])
def test_the_program_prints_tensorflows_shuffle_order(buffer_size):
    program = training.program(buffer_size)
    result = run(program)
    assert (result.outcome, result.racy) == ("ok", False)
    assert read_batches(result.stdout).tolist() == batches(buffer_size).tolist()
    assert max(map(len, program.splitlines())) <= 56


@pytest.mark.parametrize("buffer_size", [0, 401])
def test_a_buffer_size_out_of_range_is_refused(buffer_size):
    with pytest.raises(ValueError, match=f"from 1 to 400; got {buffer_size}"):
        training.program(buffer_size)


def test_the_output_of_another_program_is_refused():
    with pytest.raises(ValueError, match="50 lines of 8 numbers"):
        read_batches("[1 2 3 4]\n")


def test_the_gradient_agrees_with_finite_differences():
    trained = train(batches(400))
    network, points, labels = trained.networks[5], trained.points[::50], np.arange(8) // 2

    def loss(network):
        scores = network.scores(points)
        return np.mean(np.log(np.exp(scores).sum(1)) - scores[np.arange(8), labels])

    def nudged(part, index, by):
        copy = Network(*(weights.copy() for weights in network))
        copy[part][index] += by
        return loss(copy)

    for part, slopes in enumerate(network.gradient(points, labels)):
        for index, slope in np.ndenumerate(slopes):
            rise = nudged(part, index, 1e-6) - nudged(part, index, -1e-6)
            assert slope == pytest.approx(rise / 2e-6, abs=1e-7)


@pytest.mark.parametrize(("buffer_size", "expected"), MEANS.items())
def test_the_run_on_screen_is_typical_of_twenty_seeds(buffer_size, expected):
    mean = np.mean([train(batches(buffer_size, seed), seed).accuracy(50) for seed in range(1, 21)])
    assert mean == pytest.approx(expected, abs=3)
    assert train(batches(buffer_size)).accuracy(50) == pytest.approx(mean, abs=3)
