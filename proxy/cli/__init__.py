"""The `saidwhy` command. Each subject has a file, which imports what is slow only when it runs."""

import sys

import typer

from saidwhy import __version__
from saidwhy.proxy import logs
from saidwhy.proxy.cli import serve
from saidwhy.proxy.errors import UserError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (serve.serve, serve.worker):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _root(context: typer.Context, version: bool = typer.Option(False, "--version")) -> None:
    """Flags LLM replies whose behaviour belies their rationale."""
    if version or not context.invoked_subcommand:
        print(f"saidwhy {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    logs.configure()
    try:
        sys.exit(app(prog_name="saidwhy", standalone_mode=False))
    except typer.TyperException as error:
        _refuse(error.format_message())
    except UserError as error:
        _refuse(str(error))


def _refuse(message: str) -> None:
    for line in message.splitlines():
        print(f"saidwhy: {line}", file=sys.stderr)
    sys.exit(2)
