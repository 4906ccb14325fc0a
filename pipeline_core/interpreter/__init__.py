"""The Python subset in which programs are written, and its limits."""
