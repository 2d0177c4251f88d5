"""Benchmarks: `make bench`, or `python -m bench NAME`. None of this is public API."""
