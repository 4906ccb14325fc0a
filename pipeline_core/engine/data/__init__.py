"""What the stages of tf.data share, and the loops and iterators that read them."""
