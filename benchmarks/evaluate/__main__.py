"""python -m benchmarks.evaluate FOLDER [--only NAME] [--part tune|report]"""

import argparse
import asyncio
import pkgutil
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path

from rich.console import Console

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, table

Measure = Callable[[Corpus], Awaitable[list[Figure]]]


def measures(only: list[str] | None) -> dict[str, Measure]:
    names = [
        found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name[0] != "_"
    ]
    modules = {
        name: import_module(f"benchmarks.evaluate.{name}") for name in names if name in (only or names)
    }
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.evaluate", description="Score the detectors on recorded transcripts."
    )
    parser.add_argument("folder", type=Path, help="holds answers.jsonl.gz and the other recordings")
    parser.add_argument("--only", action="append", metavar="NAME", help="run this measure; may be repeated")
    parser.add_argument("--part", choices=("tune", "report"), default="report")
    arguments = parser.parse_args()
    if not any(arguments.folder.glob("*.jsonl.gz")):
        parser.error(f"{arguments.folder} holds no recordings (*.jsonl.gz)")
    chosen = measures(arguments.only)
    if unknown := set(arguments.only or ()) - set(chosen):
        parser.error(f"no measure is called {min(unknown)!r}; choose from {', '.join(measures(None))}")
    console = Console(width=120, markup=False, highlight=False)
    for name, measure in chosen.items():
        console.print(f"## {name} ({arguments.part} part)")
        try:
            console.print(table(asyncio.run(measure(Corpus(arguments.folder, arguments.part)))))
        except FileNotFoundError as error:
            console.print(f"\nNot measured: {error.filename} is missing.\n")


if __name__ == "__main__":
    main()
