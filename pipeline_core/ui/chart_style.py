"""What all Altair charts share."""

from typing import Any

import altair as alt
import pandas as pd

Spec = dict[str, Any]

INK, GREY, BLUE, AMBER, RED = "#1b2230", "#8a94a6", "#3b7ddd", "#e0a030", "#d64545"
_LABELS: dict[str, Any] = {"labelFontSize": 13, "titleFontSize": 13, "labelLimit": 260}


def chart(rows: list[dict[str, Any]]) -> alt.Chart:
    return alt.Chart(pd.DataFrame(rows))


def spec(finished: Any) -> Spec:
    found: Spec = finished.configure_axis(**_LABELS).configure_legend(**_LABELS).to_dict()
    return found
