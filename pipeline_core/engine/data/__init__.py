"""The stages of tf.data, and the iterators that read them."""
