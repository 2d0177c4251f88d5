"""Voices: the interface that `speech` and the server use, and a folder for each family."""
