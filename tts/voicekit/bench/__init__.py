"""Benchmarks: `make bench`, or `python -m voicekit.bench NAME`. None of this is public API."""
