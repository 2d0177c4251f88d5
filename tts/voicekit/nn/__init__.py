"""Convolutional networks that run a window at a time. Nothing here knows of speech.

A model is written as a `Network` of layers, and stored by `cpu.storage`. A `Backend` loads it as a
`Program`, on the processor or on a GPU, which any number of `Stream`s share. Each stream holds the
state of one input.
"""
