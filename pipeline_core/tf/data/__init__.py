"""`tf.data`, apart from the methods of Dataset."""
