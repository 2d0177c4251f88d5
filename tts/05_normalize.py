"""Step 5. What should the voice be given, so that it says what a person would?

Words, not digits and marks: the rules are in normalize.py, which a grader imports.

Reads nothing. Writes a copy of normalize.py.
"""

from lab import step

from normalize import speakable

EXAMPLES = (
    "Your visit is at 14:30 [kb-hours].",
    "Dr. Lee is in from 9:05 a.m. on the 21st.",
    "A visit costs $120, and parking is $3.50.",
    "Take 2.5 ml for 10 days, or call 911.",
)


def main() -> None:
    for text in EXAMPLES:
        print(f"{text}\n  {speakable(text)}")
    step.publish("normalize.py")


if __name__ == "__main__":
    step.run(main)
