"""The small local chat model, as an OpenAI-compatible server on loopback: `voice-llm`."""
