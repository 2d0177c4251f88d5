"""Convolutional networks that run a window at a time. Nothing here knows of speech.

A model is written as a `Network` of layers, and stored by `cpu.storage`. A `Backend` loads it as a
`Program`, on the processor or on a GPU, which any number of `Stream`s share. Each stream holds the
state of one input.

Every layer is an activation, a 1-D convolution, a bias and up to two residuals. A speaker is only a
scale and a shift for each channel, so all speakers share the weights.
"""
