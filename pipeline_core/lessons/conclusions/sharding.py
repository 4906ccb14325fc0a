"""What a run of /sharding has shown. The two cards on its stage show the last epoch."""

from collections.abc import Iterator

from pipeline_core.lessons import seen, sharding
from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending


def claims(end: Ending) -> Iterator[Claim]:
    values, loops = end.values, [end.loops(output) for output in end.places("output")]
    if len(set(counts := [len(own[-1]) for own in loops])) > 1:
        yield Claim("sharding.unequal", counts=counts)
    if (
        values["epochs"] > 1
        and "set_epoch" not in sharding.unused(values)
        and not values["set_epoch"]
    ):
        yield Claim("sharding.same_epochs")
    times = seen.times_seen(end.trace, list(seen.epochs(end.trace))[-1])
    twice = [name for name in sharding.examples(values) if times[name] > 1]
    never = [name for name in sharding.examples(values) if not times[name]]
    if values["api"] == "dataloader" and (twice or never):
        yield Claim("sharding.padded" if twice else "sharding.cut", examples=twice or never)
    elif twice:
        yield Claim("sharding.overlap", twice=twice, never=never)
    else:
        is_luck = values["shuffle_first"] and "schedule_seed" not in sharding.unused(values)
        yield Claim("sharding.lucky" if is_luck else "sharding.once", count=len(times))
