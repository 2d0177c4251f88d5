"""Samples and what is done to them. Nothing here knows about models or text."""
