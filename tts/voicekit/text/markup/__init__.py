"""Take out what is not read aloud. docs/text.md lists the reasons for silence."""
