"""The speed of the library beside what it replaces: ``python -m benchmarks``."""
