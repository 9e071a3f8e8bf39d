"""The `cxrdraft` command."""

import importlib
import logging
import sys

import typer

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.runtime.full_install import FULL_INSTALL

# Each module has a `command`: a function, or a Typer for a group. It imports what is slow to
# load inside that function, so that `--help` and `label` answer at once.
_COMMANDS = {
    "Draft reports": ("report", "serve", "label", "index"),
    "Try it at a hospital": ("archive", "pilot", "reviews", "improve"),
    "Train a model": ("train", "calibrate", "anatomy", "prepare"),
    "Measure": ("evaluate", "study", "bench", "check-gpu"),
}


def build() -> typer.Typer:
    """The application with every command."""
    app = typer.Typer(
        help="Draft chest X-ray reports from sentences that radiologists really wrote.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for heading, names in _COMMANDS.items():
        for name in names:
            command = importlib.import_module(f"cxrdraft.cli.{name.replace('-', '_')}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=heading)
            else:
                app.command(name, rich_help_panel=heading)(command)
    return app


def main() -> None:
    """Run a command; an error that the user can fix ends in one line and status 1."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("cxrdraft").setLevel(logging.INFO)
    try:
        build()(prog_name="cxrdraft")
    except (CxrdraftError, OSError) as error:
        sys.exit(f"cxrdraft: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"cxrdraft: This command needs {error.name}. {FULL_INSTALL}")
