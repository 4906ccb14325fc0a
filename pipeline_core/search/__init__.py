"""Searches through a program's schedules: what else could it print, and could it print this?

All chance in a run passes through `Chance`, so a run is fixed by its answers, and the runs of a
program form a tree. A search walks that tree by running the program again and again: each run
repeats some answers of an earlier one, and then gives one that has not been tried.

How a search works, in reading order:

    schedules    the loop that decides which run comes next
    search_run   one run of a search
    reduction    which threads need no trying, and why
    crashes      a test of the main assumption that the reductions make
    states       noticing that two schedules have reached the same state

What it is used for:

    outcomes     lists every output
    explain      finds a run that prints a text, which `matching` compares
    predictions  finds a run that delivers examples in a given order
    steering     completes a run from its first answers
    verdicts     puts the results into words
"""
