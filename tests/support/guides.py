"""The parts of every guide, and what a learner does to finish them."""

from pipeline_core.lessons.guides import guide_of

GUIDED = (
    "tour",
    "shuffle",
    "stage_order",
    "speed",
    "batch",
    "batch_join",
    "queue_runners",
    "tfrecord",
    "dataloader",
    "sharding",
)
PARTS = {f"{route}.{part.name}": part for route in GUIDED for part in guide_of(route)}

# Each way of doing what a part's task says.
TASKS = {
    "tour.batch": [{"batch_size": 3}],
    "tour.epoch": [{"epochs": 2}],
    "tour.why_shuffle": [{"buffer_size": 400}],
    "tour.why_threads": [{"num_threads": 2}],
    "tour.race": [{"schedule_seed": 2}],
    "shuffle.mix": [{"buffer_size": size} for size in range(12, 17)],
    "shuffle.epochs": [{"reshuffle_each_iteration": False}],
    "shuffle.remainder": [{"drop_remainder": True}],
    "stage_order.repeat": [{"b": ("shuffle", "repeat")}],
    "stage_order.cache": [{"b": ("cache", "shuffle")}],
    "stage_order.mend": [{"a": ("split", "shuffle")}, {"reshuffle_each_iteration": False}],
    "speed.prefetch": [{"prefetch": size} for size in (1, 2)],
    "speed.threads": [{"num_parallel_calls": count} for count in (4, 5, 8)],
    "speed.slow_example": [{"deterministic": False}],
    "speed.fill": [{"buffer_size": 16}],
    "speed.cache": [{"cache": True}],
    "speed.own_numbers": [{"n": 50_000}, {"map_ms": 2}],
    "batch.enqueue_many": [{"enqueue_many": True}],
    "batch.threads": [{"num_threads": count} for count in range(2, 7)],
    "batch.padding": [{"dynamic_pad": True}],
    "batch.last_batch": [{"allow_smaller_final_batch": True}],
    "batch_join.enqueue_many": [{"enqueue_many": True}],
    "tfrecord.ends": [{"repeat": True, "num_epochs": 1}],
    "tfrecord.sizes": [{"capacity": 2}],
    "dataloader.shuffle": [{"api": "data"}],
    "dataloader.order": [{"num_workers": count} for count in (3, 4)],
    "dataloader.drop_last": [{"drop_last": True}],
    "dataloader.state": [{"persistent_workers": True}],
    "sharding.seed": [{"seed": 42}, {"seed": 0}],
    "sharding.files": [{"by_file": True}],
    "sharding.set_epoch": [{"set_epoch": True}],
    "sharding.unequal": [{"sampler": "distributed"}],
}
RIGHT_OPTIONS = {
    "shuffle.predict": "3 4 1 6",
    "stage_order.predict": "[5 6] [3 4] [1 2]",
    "batch.predict": "2 3 4 1",
    "batch_join.predict": "B1 B2 B3 A1",
    "queue_runners.predict": "hangs",
    "tfrecord.predict": "finishes",
    "dataloader.predict": "[0 1] [0 1]",
    "sharding.predict": "1 3 0",
}
