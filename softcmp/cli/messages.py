"""Text for a terminal: options in place of Python keywords, and no control characters."""

import re

import click

from softcmp.files.options import KEYWORD

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FIT_NAME = re.compile(r"\bk=\d+, $")  # as in "k=3, m=2"
_REMEDIES = {
    "transpose it (.T)": 'give {kind}="transposed"',
    "it is a class map, flatten it with .ravel()": 'its columns are labels, give {kind}="labels"',
    "describe the same observations.": "hold the same observations, or name the ids in id_column=.",
}
SAID, ARGUMENTS = "softcmp.said", "softcmp.arguments"  # keys in click's context


def as_options(message: str, command: click.Command) -> str:
    """Respell the keywords in a message, such as ``row_sums="keep"``, as a command's options."""
    options = {each.name: each for each in command.params if isinstance(each, click.Option)}

    def respell(match: re.Match[str]) -> str:
        option, value = options.get(match["name"]), match["value"] or ""
        if option is None or _FIT_NAME.search(match.string, 0, match.start()):
            return match[0]
        if option.is_flag:
            return (option.secondary_opts if value == "False" else option.opts)[0]
        words = re.sub(r"""["'\[\]]""", "", value).replace(", ", ",")
        return f"{max(option.opts, key=len)} {words}".rstrip()

    kind = "kind" if "kind" in options else "reference_kind= or candidate_kind"
    for in_python, for_files in _REMEDIES.items():
        message = message.replace(in_python, for_files.format(kind=kind))
    return KEYWORD.sub(respell, message)


def printable(text: str) -> str:
    """Show control characters as escapes, so that users' text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Write a line to standard error, and keep it for the page of `--html`."""
    click.echo(printable(message), err=True)
    if context := click.get_current_context(silent=True):
        context.meta.setdefault(SAID, []).append(message)
