"""The `saidwhy` command."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated, NoReturn, cast

import typer

from saidwhy import __version__
from saidwhy.proxy import logs
from saidwhy.proxy.errors import UserError

COMMANDS = {
    "serve": "serve.serve",
    "worker": "serve.worker",
    "audit": "audit.audit",
    "study": "study.study",
    "demo": "demo.demo",
    "list": "browse.list_audits",
    "show": "browse.show",
    "problems": "problems.problems",
    "compare": "compare.compare",
    "report": "report.report",
    "export": "report.export",
    "check": "operate.check",
    "monitoring": "monitoring.monitoring",
    "budget": "operate.budget",
    "pause": "operate.pause",
    "resume": "operate.resume",
    "copy-store": "operate.copy_to_postgres",
}


def make_app(wanted: str | None = None) -> typer.Typer:
    """Only the `wanted` command is imported, so that `serve` does not wait for the others' libraries."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"token_normalize_func": lambda word: word.strip().lower()},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, function = COMMANDS[name].split(".")
        app.command(name)(getattr(import_module(f"{__name__}.{module}"), function))
    return app


def _root(context: typer.Context, version: Annotated[bool, typer.Option("--version")] = False) -> None:
    """Flags LLM replies whose behaviour belies their rationale."""
    if version or not context.invoked_subcommand:
        print(f"saidwhy {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    logs.configure()
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    try:
        sys.exit(make_app(*sys.argv[1:2])(prog_name="saidwhy", standalone_mode=False))
    except typer.TyperException as error:
        _refuse(error.format_message())
    except UserError as error:
        _refuse(str(error))


def _refuse(message: str) -> NoReturn:
    for line in message.splitlines():
        print(f"saidwhy: {line}", file=sys.stderr)
    sys.exit(2)
