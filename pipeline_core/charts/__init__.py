"""Charts of real runs. Altair writes their templates, and plain Python the data that fills them.

They are apart because Pyodide has no Altair: the live site gets its templates when it is built.
"""
