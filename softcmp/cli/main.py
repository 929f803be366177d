"""The ``softcmp`` command, and the one place where failures become messages."""

import atexit
import gc
import warnings
from typing import Any

import click

from softcmp import __version__
from softcmp.cli.compare import compare
from softcmp.cli.fcm import fcm
from softcmp.cli.harden import harden
from softcmp.cli.match import match
from softcmp.cli.measures import measures
from softcmp.cli.messages import ARGUMENTS, as_options, say
from softcmp.cli.pairwise import pairwise
from softcmp.cli.score import score
from softcmp.errors import SoftcmpError, SoftcmpWarning

BAD_INPUT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        def tell(what: str, message: object) -> None:
            command = self.commands.get(ctx.invoked_subcommand or "", self)
            say(f"{what}: {as_options(str(message), command)}")

        try:
            with warnings.catch_warnings(action="default", category=SoftcmpWarning):
                warnings.showwarning = lambda message, *_, **__: tell("Warning", message)
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except SoftcmpError as error:
            tell("Error", error)
        except OSError as error:
            tell("Error", f"{error.filename}: {error.strerror}." if error.filename else error)
        except MemoryError:
            tell("Error", "There is not enough memory for these files.")
        except KeyboardInterrupt:
            say("Interrupted.")
            raise SystemExit(INTERRUPTED) from None
        raise SystemExit(BAD_INPUT)


@click.group(
    cls=_Commands,
    commands=[compare, match, pairwise, score, fcm, harden, measures],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="softcmp")
def main() -> None:
    """Compare soft and hard classifications of the same observations.

    \b
    Examples:
      softcmp compare species.csv memberships.csv
      softcmp match species.csv memberships.csv
      softcmp fcm measurements.csv -k 2-6 --reference species.csv
      softcmp harden memberships.csv --output labels.csv
      softcmp measures
    """  # noqa: D301
    # Collecting the libraries' objects at exit would take a sixth of a small comparison's time.
    atexit.register(gc.freeze)
