"""The stages of tf.data. Each says what it does, how it is drawn, and what it reports."""
