"""TensorFlow's front end: what the interpreter asks of a framework."""
