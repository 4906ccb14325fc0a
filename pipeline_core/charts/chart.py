"""What a chart consists of, beside its template."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]

INK, GREY, BLUE, AMBER, RED = "#1b2230", "#8a94a6", "#3b7ddd", "#e0a030", "#d64545"


class Chart(NamedTuple):
    template: str  # The name of a function in `templates`.
    title: str
    height: int
    rows: list[Row]
    params: Mapping[str, Any]  # The values that the template's expressions name.

    @property
    def filling(self) -> dict[str, Any]:
        """With these keys, its template is a whole Vega-Lite specification."""
        params = [{"name": name, "value": value} for name, value in self.params.items()]
        return {"datasets": {"rows": self.rows}, "params": params, "height": self.height}


class ChartSet(NamedTuple):
    """The charts that answer one question."""

    note: str  # Markdown that says only what they draw.
    charts: list[Chart]
    columns: Sequence[str]  # The fields of their rows that are data, and not a way to draw it.
    # Vega's own legend does not wrap. Each entry has a name and a colour, or else is just words.
    legend: Sequence[tuple[str, str]] = ()
