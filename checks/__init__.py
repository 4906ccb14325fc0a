"""Checks that need more than the test suite has: real TensorFlow, or a quiet machine."""
