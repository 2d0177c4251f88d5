"""Hearing the person that we talk to: voice activity, echo, murmurs and greetings."""
