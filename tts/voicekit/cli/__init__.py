"""The `voicekit` command."""
