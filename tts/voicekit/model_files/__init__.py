"""Models on disk: the downloads, and the cache of what has been prepared from them."""
