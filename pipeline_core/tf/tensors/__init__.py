"""Tensors, their dtypes and shapes, and the operations on them."""
