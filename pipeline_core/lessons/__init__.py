"""The lessons. Each is a TensorFlow program whose blanks are filled by settings."""
