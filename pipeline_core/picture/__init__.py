"""From a Trace to a Scene: ready-made shapes, and where each is at each step."""
