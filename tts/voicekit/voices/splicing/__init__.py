"""Speaking early with a model that reads a whole sentence: it reads again, and is joined."""
