"""Running models: sessions, windowed stages, graph building, the cache and downloads."""
