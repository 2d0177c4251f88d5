"""Make Kokoro's light decoder: record, train, export and score. Run it again to go on."""

import argparse
import sys
from pathlib import Path

from training.export import export
from training.record import record
from training.score import score
from training.train import train
from voicekit.errors import VoicekitError

STAGES = ("record", "train", "export", "score")


def main() -> None:
    """Run the stages that are named, or all."""
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    add = parser.add_argument
    add("--stage", action="append", choices=STAGES, help="run only this one; repeatable")
    add("--voices", type=Path, required=True, help="a folder of Kokoro's .bin files")
    add("--folder", type=Path, required=True, help="where everything is written")
    add("--lessons", type=int, default=750, help="how many to record, of about 13 s each")
    add("--steps", type=int, default=7600, help="how many to train for")
    args = parser.parse_args()
    stages, weights = args.stage or STAGES, args.folder / "weights.npz"
    if "record" in stages:
        record(args.voices, args.folder, args.lessons)
    if "train" in stages:
        train(args.folder, args.steps)
    if "export" in stages:
        export(args.folder, weights)
    if "score" in stages:
        score(args.folder, weights)


if __name__ == "__main__":
    try:
        main()
    except (VoicekitError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")
