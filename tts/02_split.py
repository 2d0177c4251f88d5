"""Step 2. Where does a sentence end?

Not at every stop: the rules are in split.py, which a grader imports.

Reads nothing. Writes a copy of split.py.
"""

from lab import step

from split import sentences

EXAMPLES = (
    "Dr. Lee is in room No. 4. She will see you now.",
    "The copay is $3.50. Is that all right? Great!",
    "She plays the piano. He came first. Then   we\nleft.",
    "Come at 9 a.m. and wait. lower case starts no sentence.",
)


def main() -> None:
    for text in EXAMPLES:
        print(repr(text))
        for number, sentence in enumerate(sentences(text), 1):
            print(f"  {number}. {sentence}")
    step.publish("split.py")


if __name__ == "__main__":
    step.run(main)
