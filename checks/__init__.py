"""Tools for developers: conformance, benchmarks, fuzzing, and the makers of generated files."""
