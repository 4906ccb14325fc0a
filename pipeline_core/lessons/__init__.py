"""The lessons. Each is a TensorFlow or PyTorch program whose blanks are filled by settings."""
