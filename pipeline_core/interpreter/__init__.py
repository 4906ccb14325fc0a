"""The Python subset in which programs are written, and its limits. It knows no framework.

The syntax tree is compiled to closures by a chain of classes, each of which extends the one before:
bindings, displays, expressions, statements, error_statements, interpreter and fragments.
The closures compute with real Python and NumPy values, through `operators`, `attributes`, `calls`
and `library`. These pay for the work beforehand, from the run's budget in `execution`.
A framework plugs in through `front_end`.
"""
