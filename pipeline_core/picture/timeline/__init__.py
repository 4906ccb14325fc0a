"""The Scene of a timed run: a lane for each thread, for the ready batches and for the GPU.

`scene_builder` joins these, and `bars` draws a whole run as one bar for a comparison:

    lanes        which work goes into which lane
    layout       where the lanes and the times are, in each room
    sprites      the bars, the waits, the axis and the playhead, made of `shapes` in `colours`
    narration    a sentence for each stretch of time, with numbers in `units`
"""
