"""Tokens in, speech out. docs/development.md draws a speech's threads and queues."""
