"""voicekit inside the agent frameworks, in their own process. These use only the public API."""
