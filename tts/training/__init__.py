"""The recipe for Kokoro's light decoder. The library never imports it."""
