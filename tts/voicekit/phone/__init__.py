"""A two-way phone line, for any transport. `voicekit.phone.twilio` connects one to Twilio."""

from voicekit.errors import extra

with extra("phone"):
    import pywebrtc_audio  # noqa: F401 - first, so that the error names the extra that has it all

    from voicekit.phone.line import Line

__all__ = ["Line"]
