"""The pages. With pages/, the only code that imports Streamlit or Altair."""
