"""python -m benchmarks.evaluate FOLDER [--reader URL] [--only NAME] [--part tune|report]"""

import argparse
import asyncio
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from rich.console import Console

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, table
from benchmarks.evaluate.reader import ChatReader

Measure = Callable[[Corpus], Awaitable[list[Figure]]]


def measures(only: list[str] | None) -> dict[str, Measure]:
    names = [
        found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name[0] != "_"
    ]
    modules = {
        name: import_module(f"benchmarks.evaluate.{name}") for name in names if name in (only or names)
    }
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def report(measure: Measure, corpus: Corpus, reader: ChatReader | None, console: Console) -> None:
    alone, read, unanswered = asyncio.run(measure(corpus)), [], 0
    if reader:
        reader.unanswered = 0
        read, unanswered = asyncio.run(measure(replace(corpus, reader=reader))), reader.unanswered
    console.print(table(alone, [] if unanswered else read))
    if unanswered:
        console.print(f"Not measured with the reader: it left {unanswered} prompts unanswered.\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.evaluate", description="Score the detectors on recorded transcripts."
    )
    parser.add_argument("folder", type=Path, help="holds corpus/ and field/, with the recordings")
    parser.add_argument("--reader", metavar="URL", help="a Chat Completions server, for the second column")
    parser.add_argument("--model", default="reader", help="the model to ask that server for")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the samples that the reader gets")
    parser.add_argument("--only", action="append", metavar="NAME", help="run this measure; may be repeated")
    parser.add_argument("--part", choices=("tune", "report"), default="report")
    arguments = parser.parse_args()
    if not any(arguments.folder.glob("*/*.jsonl.gz")):
        parser.error(f"{arguments.folder} holds no recordings (corpus/*.jsonl.gz or field/*.jsonl.gz)")
    chosen = measures(arguments.only)
    if unknown := set(arguments.only or ()) - set(chosen):
        parser.error(f"no measure is called {min(unknown)!r}; choose from {', '.join(measures(None))}")
    console = Console(width=150, markup=False, highlight=False)
    corpus = Corpus(arguments.folder, arguments.part, scale=arguments.scale)
    reader = ChatReader(arguments.reader, arguments.model) if arguments.reader else None
    for name, measure in chosen.items():
        console.print(f"## {name} ({arguments.part} part)")
        try:
            report(measure, corpus, reader, console)
        except FileNotFoundError as error:
            console.print(f"\nNot measured: {error.filename} is missing.\n")


if __name__ == "__main__":
    main()
