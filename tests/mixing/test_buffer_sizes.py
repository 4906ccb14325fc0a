from dataclasses import replace

import pytest

from pipeline_core.lessons.mixing import LESSON, described
from pipeline_core.mixing.buffer_sizes import offered_sizes, round_sizes, trials
from pipeline_core.mixing.score import overview


@pytest.mark.parametrize("n", [2, 3, 17, 1000, 60_000, 5_000_000])
def test_the_current_size_is_always_a_row_and_a_click_moves_no_row(n):
    for current in 1, 2, 7, n - 1, n, 10**9:
        sizes = offered_sizes(n, current)
        assert current in sizes
        assert sizes == sorted(set(sizes))
        assert sizes[0] == 1
        assert sizes[-1] >= n
    assert all(offered_sizes(n, size) == round_sizes(n) for size in round_sizes(n))


@pytest.mark.parametrize("size", [1, 30, 1001])
def test_a_row_shows_the_real_batches_of_its_size(size):
    link = LESSON.link(n=1001, shards=7, shuffle_shards=True, cycle_length=2)
    data, pipeline, *_ = described(link.values)
    trial = trials(data, pipeline, [size])[size]
    pipeline = replace(pipeline, buffer_size=size)
    output = data.labels()[pipeline.order()].tolist()
    batches = [output[start : start + 32] for start in range(0, 1001, 32)]
    assert trial.score == overview(data, pipeline).score
    assert trial.classes_per_batch == pytest.approx(
        sum(len(set(batch)) for batch in batches) / len(batches)
    )
    for end in 0, -1:
        drawn = [label for label, count in enumerate(trial.batches[end]) for _ in range(count)]
        assert drawn == sorted(batches[end])
