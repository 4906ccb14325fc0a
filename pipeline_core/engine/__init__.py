"""The simulation. `stages/` has tf.data, and `queues.py` and `threads.py` have `tf.train.batch`."""
