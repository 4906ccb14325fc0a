"""`tf.data`: datasets, their sources and their iterators."""
