"""Replies as a voice agent's LLM might give them. Model-written, for the benchmarks."""

import re
import tomllib
from pathlib import Path

from lab.listening import Replay

import regex

from voicekit.language.scripts import HAN, KANA

REPLIES = (
    "Your parcel left our depot this morning and should reach you before the end of the day. "
    "You will get a message when the driver is close.",
    "To reset the router, hold the small button on the back for ten seconds. Wait until the "
    "light turns green, then try again.",
    "Sure, I can move that booking to Thursday at 14:30 if that suits you better. There is no "
    "charge for the change.",
    "The quickest way to the harbour is the number 12 tram, which stops just outside the hotel. "
    "It runs every eight minutes.",
    "I am sorry to hear that the heating has stopped working in your flat. An engineer can come "
    "tomorrow between 9 a.m. and noon.",
    "Bread rises because yeast turns the sugars in the dough into small bubbles of gas. A warm "
    "kitchen speeds that up, but too much heat stops it.",
    "Your balance is $184.20, and the next payment is due on March 5. Would you like me to set "
    "up a reminder?",
    "There are three things to check before a long drive:\n\n1. **Tyres**, including the spare."
    "\n2. Oil and water.\n3. The lights.",
    "Most house plants need less water in winter than people expect. Let the top of the soil dry "
    "out before you water them again.",
    "Dr. Okafor has a free slot on Monday afternoon, and another early on Wednesday. Which of "
    "those would work for you?",
    "That depends on how far you plan to travel and how much luggage you have. For a short trip "
    "the train is usually cheaper.",
    "Yes, the museum is open on public holidays, although the cafe closes an hour early. Children "
    "under 12 go in free.",
)
IN_EACH_LANGUAGE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))


def tokens(text: str) -> list[str]:
    """Cut roughly as a chat model does: a word with its leading space, a digit, a mark."""
    return re.findall(r" ?[^\W\d_]{1,9}|(?s:.)", text)


def short_tokens(text: str) -> list[str]:
    """Cut as it does other languages: one Chinese or Japanese sign, or up to five other letters."""
    return regex.findall(rf"\s*(?:[{HAN}{KANA}]|[\p{{L}}\p{{M}}]{{1,5}}|\S)", text)


def replayed(tokens_per_s: float, text: str) -> Replay:
    """A text's tokens at a steady rate."""
    return Replay([(n / tokens_per_s, token) for n, token in enumerate(tokens(text))])
