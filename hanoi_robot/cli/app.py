"""The list of commands, and the one place where errors become messages and exit statuses."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from hanoi_robot.errors import HanoiError, InputError, UnusedKeyWarning

# Each command is the function, or the group, of that name in the module of that name.
COMMANDS = (
    "plan",
    "verify",
    "setup",
    "init",
    "design",
    "run",
    "status",
    "resume",
    "check",
    "parts",
    "doctor",
    "flash",
    "calibrate",
    "camera",
    "drift",
    "exhibit",
    "backup",
    "restore",
)
# A closed pipe, as after `| head`; the same on Windows; and a terminal that has hung up.
_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL, errno.EIO)


def _show_version(is_wanted: bool) -> None:
    """Print the installed release's number and end the program, if that is wanted."""
    if is_wanted:
        from importlib.metadata import version  # It would slow down the start of every command.

        print(f"hanoi-robot {version('hanoi-robot')}")
        raise typer.Exit


def build_app(wanted: str | None = None) -> typer.Typer:
    """Build the Typer application. If `wanted` names a command, import only that, for speed."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # The boxed help lists every flag as taking a <bool>.
    )

    @app.callback()
    def hanoi_robot(
        version: Annotated[
            bool,
            typer.Option("--version", callback=_show_version, help="Show the version, and exit."),
        ] = False,
    ) -> None:
        """Make a hobby servo arm solve the Tower of Hanoi, or watch a simulated one do it."""

    for name in (wanted,) if wanted in COMMANDS else COMMANDS:
        command = getattr(import_module(f"hanoi_robot.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit 0: done; 1: the machine or a check failed; 2: bad input; 130: Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    status: int | str | None = 0
    with _lenient_streams() as output, warnings.catch_warnings():
        warnings.showwarning = partial(_show_warning, warnings.showwarning)
        try:
            build_app(arguments[0] if arguments else None)(arguments, prog_name="hanoi-robot")
        except SystemExit as ended:
            status = ended.code
        except HanoiError as error:
            print(error, file=sys.stderr)
            status = 2 if isinstance(error, InputError) else 1
        except KeyboardInterrupt:
            status = 130
        output.flush()
        if output.failure and output.failure.errno not in _READER_HAS_LEFT:
            why = output.failure.strerror
            print(f"The output could not be written: {why}. Send it elsewhere.", file=sys.stderr)
            status = status or 1
    sys.exit(status)


def _show_warning(
    usual: Callable[..., None],
    message: Warning | str,
    category: type[Warning],
    *rest: Any,
    **named: Any,
) -> None:
    """Print a warning about an unused rig key without its source line. Pass others to `usual`."""
    if category is UnusedKeyWarning:
        print(f"Warning: {message}", file=sys.stderr)
    else:
        usual(message, category, *rest, **named)


class _LenientStream:
    """A standard stream that never raises OSError, so that none can keep an arm from parking.

    Once closed or failed, input is at its end, output is dropped, and `writable` is False.
    """

    def __init__(self, stream: IO[str] | None, mode: str) -> None:
        """Wrap a standard stream. `stream` is None if the process began with it closed."""
        # A closed one becomes the null device, or its descriptor would go to a journal or a port.
        self._stream = stream or Path(os.devnull).open(mode, encoding="utf-8", errors="replace")  # noqa: SIM115
        self._closed = stream is None
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def writable(self) -> bool:
        """Return whether what is written still reaches the stream."""
        return not (self._closed or self.failure)

    def readline(self) -> str:
        """Read a line. A stream that fails gives the empty string, as at its end."""
        with self._noting_failure():
            return self._stream.readline()
        return ""

    def write(self, text: str) -> int:
        """Write text, and report it as written even if the stream fails."""
        with self._noting_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        """Flush the stream, and record a failure instead of raising it."""
        with self._noting_failure():
            self._stream.flush()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """Swallow an OSError from the block: record it, and point the stream at the null device."""
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            # Python flushes once more on exit, which would fail again and print an error.
            os.dup2(os.open(os.devnull, os.O_RDWR), self._stream.fileno())


@contextmanager
def _lenient_streams() -> Iterator[_LenientStream]:
    """Wrap stdin, stdout and stderr for the block so that they never raise. Yield stdout."""
    before = sys.stdin, sys.stdout, sys.stderr
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe would take only cp1252 or GBK.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    streams = list(map(_LenientStream, before, "rww"))
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        yield streams[1]
    finally:
        sys.stdin, sys.stdout, sys.stderr = before


if __name__ == "__main__":
    main()
