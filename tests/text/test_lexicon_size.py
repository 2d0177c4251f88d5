"""A large lexicon is built once, and costs nothing for each of its entries after that."""

import regex

from voicekit import speak
from voicekit.server.service import Service
from voicekit.text import lexicon, spoken

ENTRIES = {f"Acme model {n}": f"thing {'abc'[n % 3]}" for n in range(5000)}


def test_entries_with_one_first_word_need_no_pattern_each(monkeypatch):
    compiled, compile_ = [], regex.compile
    monkeypatch.setattr(regex, "compile", lambda *a, **k: compiled.append(a) or compile_(*a, **k))
    said = spoken("Acme model 4999, acme MODEL 3 or Acme", lexicon=ENTRIES)
    assert said == "thing b, thing a or Acme"
    assert len(compiled) < 500


def test_the_server_does_not_read_its_lexicon_again_for_each_turn(voice, monkeypatch):
    service = Service([voice], 1, lexicon=ENTRIES)
    monkeypatch.delattr(lexicon.Lexicon, "__getitem__")
    [audio, *_] = speak("Acme model 7", voice=voice, lexicon=service.lexicon)
    assert audio.words[0].text == "Acme model 7"
