"""What a program's text tells before it runs. It is cached, since a search reruns one text."""

import ast
from bisect import bisect
from functools import lru_cache

from pipeline_core.interpreter import paste
from pipeline_core.interpreter.scope import bound_names


class Outline:
    """Runs share it, so nothing may change it."""

    def __init__(self, source: str) -> None:
        self.pasted = paste.parse(source)
        self.tree, cells = self.pasted.tree, self.pasted.cells
        self.nodes = nodes = list(ast.walk(self.tree))
        self.lambdas = tuple(node for node in nodes if isinstance(node, ast.Lambda))
        self.assigned = frozenset(bound_names(nodes))
        self.identifiers = {getattr(n, "id", None) or getattr(n, "attr", None) for n in nodes}
        self.prints = bool(self.identifiers & {"print", "stdout"})

        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        aliases = [alias for node in imports for alias in node.names]
        self.imports = [ast.unparse(node) for node in imports]
        self.imported_names = frozenset(bound_names(aliases))
        self.runs_annotations = "annotations" not in self.imported_names

        # The last statement of each notebook cell. A text without cells counts as one cell.
        self.cell_ends = set({bisect(cells, n.lineno): n for n in self.tree.body}.values())


outline = lru_cache(maxsize=16)(Outline)
