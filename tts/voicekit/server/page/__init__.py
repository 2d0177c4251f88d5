"""The page at /, its socket and its static files."""
