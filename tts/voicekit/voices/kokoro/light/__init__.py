"""The light decoder: a small network of our own that stands in for Kokoro's generator."""
