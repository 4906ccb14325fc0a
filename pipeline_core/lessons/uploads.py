"""A visitor's own TFRecord files. They stay in memory, and no link carries them."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core.records.inspection import Inspection


class Upload(NamedTuple):
    name: str
    data: bytes
    inspection: Inspection = Inspection()  # The command line does not look inside.


@dataclass(frozen=True, eq=False, repr=False)
class Uploads:
    files: tuple[Upload, ...]
    replaced: frozenset[str] = frozenset()  # The last upload put other contents under these names.

    @property
    def contents(self) -> dict[str, bytes]:
        return {file.name: file.data for file in self.files}

    @property
    def inspections(self) -> list[Inspection]:
        return [file.inspection for file in self.files]

    def skipped_by(self, route: str) -> dict[str, str]:
        """The files that a page leaves out, with keys of the catalogue's [uploads.skipped]."""
        if route == "playground":  # A visitor's own program may read any file in any way.
            return {}
        first = next((found for found in self.inspections if found.records), Inspection())
        reasons = {}
        for name, _, found in self.files:
            problem = found.damage.problem if found.damage else ""
            if not found.records:
                # A reader of a file without records would go round its epochs for ever.
                reasons[name] = {"": "empty", "foreign": "foreign"}.get(problem, "damaged")
            elif route == "tfrecord" and found.compression != first.compression:
                reasons[name] = "compression"
            elif route == "mixing" and found.may_fail_early:
                reasons[name] = "inflating"
        return reasons

    def read_by(self, route: str) -> "Uploads | None":
        skipped = self.skipped_by(route)
        files = tuple(file for file in self.files if file.name not in skipped)
        return self if not skipped else Uploads(files) if files else None
