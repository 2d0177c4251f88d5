"""`voicekit serve`. Each protocol is one file, which translates its messages to a `Job`."""
