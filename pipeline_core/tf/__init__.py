"""TensorFlow's names, shapes, errors and printing, on top of the engine."""
