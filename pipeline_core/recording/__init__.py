"""Turns what the engine reports into a Trace."""
