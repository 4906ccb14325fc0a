"""The layout of the pages that have no player: a column of text beside a column of cards."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pipeline_core.paths import asset


def columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """The left column takes no room while it is empty. assets/cards.css has the measures."""
    # On a lesson, these selectors would make the browser restyle the whole player at each rerun.
    st.html(f"<style>{asset('cards.css')}</style>")
    page = st.container(key="card_page")
    return page.container(key="page_intro"), page.container(key="page_cards")


def card(parent: DeltaGenerator, name: str) -> DeltaGenerator:
    return parent.container(key=f"panel_card_{name}")


def heading(kicker: str, title: str) -> None:
    st.container(key="page_kicker").markdown(kicker)
    st.title(title, anchor=False)


def steps(parts: list[str]) -> None:
    """A numbered list. Each part is one paragraph of Markdown, whose bold opening is its title."""
    st.container(key="page_steps").markdown("\n".join(f"1. {part}" for part in parts))
