"""Compares the product under Pyodide, in Chromium, with the native one."""
