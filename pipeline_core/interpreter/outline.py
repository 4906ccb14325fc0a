"""All that a program's text tells before it runs. A search reruns one text, so this is kept."""

import ast
from bisect import bisect
from functools import cached_property, lru_cache

from pipeline_core.interpreter import paste
from pipeline_core.interpreter.dialect import first_tf1_name
from pipeline_core.interpreter.scope import bound
from pipeline_core.interpreter.stand_ins import IMPORTS, Uses, takes_a_dataset


class Outline:
    """Runs share it, so nothing may change it."""

    def __init__(self, source: str) -> None:
        pasted = paste.parse(source)
        self.tree, self.prompts = pasted.tree, pasted.prompts
        self.cells, self.magics = pasted.cells, pasted.magics
        nodes = list(ast.walk(self.tree))
        self.tf1 = first_tf1_name(nodes)
        self.lambdas = tuple(node for node in nodes if isinstance(node, ast.Lambda))
        self.assigned = frozenset(bound(nodes))

        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        modules = {*bound(alias for node in imports for alias in node.names)}
        self.runs_annotations = "annotations" not in modules

        words = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        builds = bool(words & {"tf", "Dataset", "TFRecordDataset", "TextLineDataset"})
        chained = {name for node in nodes if (name := _receiver(node))} - modules - IMPORTS.keys()
        imported = any("tensorflow" in ast.unparse(node) for node in imports)
        self.silent = not words & {"print", "stdout"}
        self.fragment = not imported and (builds or bool(chained))
        # A listing that builds no dataset may go on from one that an earlier listing built.
        self.earlier = frozenset(() if builds else chained)

        # The statements that show their value: all at a prompt, and the last of a notebook's cell.
        last = self.tree.body[-1:] if self.silent and self.fragment else []
        if self.cells:
            last = [*{bisect(self.cells, node.lineno): node for node in self.tree.body}.values()]
        self.echoes = frozenset(nodes if self.prompts else last)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.tree)


outline = lru_cache(maxsize=16)(Outline)


def _receiver(node: ast.AST) -> str | None:
    """The name in something like `dataset.shuffle`."""
    match node:
        case ast.Attribute(ast.Name(name)) if takes_a_dataset(node):
            return name
    return None
