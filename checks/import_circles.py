"""A contract for import-linter, which limits how many modules may all import one another."""

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class ImportCircles(Contract):
    """Imports inside functions and for type checking count too, since a reader follows them."""

    package = fields.StringField()
    most_modules = fields.StringField()

    def check(self, graph: ImportGraph, verbose: bool, **options: object) -> ContractCheck:
        circles = {
            frozenset(
                graph.find_upstream_modules(name) & graph.find_downstream_modules(name) | {name}
            )
            for name in graph.find_descendants(str(self.package))
        }
        large = [sorted(circle) for circle in circles if len(circle) > int(str(self.most_modules))]
        return ContractCheck(kept=not large, metadata={"circles": large})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for circle in check.metadata["circles"]:
            output.print_error(f"{len(circle)} modules import one another: {', '.join(circle)}")
