"""What all Altair charts share."""

from typing import Any

import altair as alt
import pandas as pd

Spec = dict[str, Any]

INK, GREY, BLUE, AMBER, RED = "#1b2230", "#8a94a6", "#3b7ddd", "#e0a030", "#d64545"
_LABELS: dict[str, Any] = {"labelFontSize": 13, "titleFontSize": 13, "labelLimit": 0}
_GAPS: dict[str, Any] = {"labelPadding": 5, "titlePadding": 6}
_PADDING = dict.fromkeys(("top", "right", "bottom", "left"), 3)


def chart(rows: list[dict[str, Any]]) -> alt.Chart:
    return alt.Chart(pd.DataFrame(rows))


def tooltip(field: str, title: str, number_format: str = "") -> alt.Tooltip:
    if number_format:
        return alt.Tooltip(f"{field}:Q", title=title, format=number_format)
    return alt.Tooltip(f"{field}:N", title=title)


def spec(finished: Any) -> Spec:
    # Streamlit's theme would give a mark without a tooltip one that lists its raw fields.
    styled = finished.configure_mark(tooltip=None).configure_legend(**_LABELS)
    styled = styled.configure_axis(**_LABELS, **_GAPS).configure_axisX(**_GAPS)
    found: Spec = styled.properties(background="transparent", padding=_PADDING).to_dict()
    return found
