"""Start with `streamlit run app.py`."""

from pipeline_core.ui import shell

shell.main()
