"""voicekit inside the agent frameworks, in their own process."""
