"""For each conclusion, what must be so in the program's output when it is shown.

A check gets the run as `p`, a `Printed`, and the claim's facts as `f`. It reads the Trace only for
what no program prints, such as which thread carried an example.
"""

from tests.support.conclusions.dataloader import LOADER, SHARDING
from tests.support.conclusions.failures import FAILURE
from tests.support.conclusions.queues import BATCH, BATCH_JOIN, QUEUE, QUEUE_RUNNERS
from tests.support.conclusions.shuffle import SHUFFLE
from tests.support.conclusions.stage_order import STAGE_ORDER
from tests.support.conclusions.tfrecord import TFRECORD

CHECKS = {
    f"{table}.{key}": check
    for table, checks in {
        "shuffle": SHUFFLE,
        "stage_order": STAGE_ORDER,
        "queue": QUEUE,
        "batch": BATCH,
        "batch_join": BATCH_JOIN,
        "queue_runners": QUEUE_RUNNERS,
        "tfrecord": TFRECORD,
        "loader": LOADER,
        "sharding": SHARDING,
        "failure": FAILURE,
    }.items()
    for key, check in checks.items()
}
