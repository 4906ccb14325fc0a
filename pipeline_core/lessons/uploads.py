"""A visitor's own TFRecord files. They stay in memory, and no link carries them."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core.analysis.inspection import Inspection


class Upload(NamedTuple):
    name: str
    data: bytes
    inspection: Inspection = Inspection()  # The command line does not look inside.


@dataclass(frozen=True, eq=False, repr=False)
class Uploads:
    files: tuple[Upload, ...]

    @property
    def contents(self) -> dict[str, bytes]:
        return {file.name: file.data for file in self.files}

    def alike(self) -> list[str]:
        """The names of those that are compressed as the first is."""
        compression = self.files[0].inspection.compression
        return [file.name for file in self.files if file.inspection.compression == compression]

    def scalars(self) -> dict[str, str]:
        """The dtype of each feature that has one value in all examined records, ids first."""
        each = [
            {
                f.name: f.dtype
                for f in file.inspection.features
                if f.scalar and f.records == file.inspection.examined
            }
            for file in self.files
            if file.inspection.records
        ]
        shared = set.intersection(*(set(found.items()) for found in each)) if each else set()
        return dict(sorted(shared, key=lambda item: (item[1] != "int64", item[0])))
