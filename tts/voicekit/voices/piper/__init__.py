"""Piper's voices (VITS), cut into an encoder and stages that run in windows."""
