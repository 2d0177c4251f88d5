"""Kokoro-82M, rendered in windows."""
