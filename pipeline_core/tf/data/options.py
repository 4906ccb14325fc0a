"""`tf.data.Options`. Most of them change only how long a program takes."""

from typing import Any

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.stages import options
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, integer

_OPTIMIZATIONS = (
    *("apply_default_optimizations", "inject_prefetch", "map_and_batch_fusion"),
    *("map_parallelization", "noop_elimination", "shuffle_and_repeat_fusion"),
)
_GROUPS: dict[str, dict[str, type]] = {
    "autotune": {"enabled": bool, "cpu_budget": int, "ram_budget": int},
    "threading": {"private_threadpool_size": int, "max_intra_op_parallelism": int},
    "experimental_optimization": dict.fromkeys([*_OPTIMIZATIONS, "parallel_batch"], bool),
    "experimental_distribute": {"auto_shard_policy": Exposed},
}


class Settings(Exposed):
    """Named settings, each None until it is assigned a value of its type."""

    def __init__(self, types: dict[str, type], **groups: "Settings") -> None:
        names = {"NAMES": (*types, *groups), "SETTABLE": tuple(types)}
        vars(self).update(dict.fromkeys(types), **groups, **names, types=types, used=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if vars(self)["used"]:
            raise Unsupported("changing options after with_options; make new ones")
        if not isinstance(value, vars(self)["types"][name]):
            raise failure(TypeError, f"the option {name} cannot be a {type(value).__name__}")
        if vars(self)["types"][name] is int:
            integer(name, value, 64 if name == "ram_budget" else 32)
        vars(self)[name] = value


@export("data.Options")
class Options(Settings):
    deterministic: bool | None

    def __init__(self) -> None:
        groups = {name: Settings(types) for name, types in _GROUPS.items()}
        super().__init__({"deterministic": bool, "experimental_deterministic": bool}, **groups)

    def __setattr__(self, name: str, value: Any) -> None:
        for spelling in ("deterministic", "experimental_deterministic"):
            super().__setattr__(spelling, value)

    def use(self) -> options.Options:
        own = vars(self)
        own["used"], optimizations = True, vars(own["experimental_optimization"])
        return options.Options(
            self.deterministic,
            own["autotune"].enabled,
            own["threading"].private_threadpool_size,
            **{name: optimizations[name] for name in _OPTIMIZATIONS},
        )


# These need no value, as a policy matters only to a distribution strategy.
for _policy in ("OFF", "AUTO", "FILE", "DATA"):
    export(f"data.experimental.AutoShardPolicy.{_policy}")(Exposed())
