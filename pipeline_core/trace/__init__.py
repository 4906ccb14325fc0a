"""The Trace: all that a picture needs to know about a run."""
