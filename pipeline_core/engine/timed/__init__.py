"""Simulated time. Only a run with costs uses it.

Each thread has a time of its own, and `Clock.now` is that of the thread that is running. Before a
thread looks at anything that it shares, the threads that are behind it catch up.

    start                gives a World its clock, with the costs that `milliseconds` has checked
    clock                sleeping, the thread pools, and printing in the order of time
    queue_threads        when each thread of a queue runner may move
    data_threads         the background threads of one tf.data iterator, and who moves next
    rewrites             gives a pipeline the threads and the costs that TensorFlow would
    costs                the stages that charge for time, and for waiting at the end of a `take`
    prefetch, parallel_map, parallel_interleave
                         the stages that have threads
"""
