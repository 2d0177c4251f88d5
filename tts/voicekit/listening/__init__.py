"""Hearing the person that we talk to: voice activity, echo and turn-taking."""
