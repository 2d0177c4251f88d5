"""The layers on an NVIDIA GPU, through CuPy. Many streams' tiles go to it as one batch."""
