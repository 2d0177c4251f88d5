"""Hosted voices, behind the same interface as a local one."""
