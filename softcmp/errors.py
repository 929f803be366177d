"""What softcmp raises and warns.

A message names the argument, what came and the remedy. It spells a remedy as a Python keyword
(``row_sums="normalize"``, ``header=False``, ``weights=``), which the command line rewrites as the
option of the same name.
"""

import sys
import warnings
from collections.abc import Collection, Iterable
from itertools import islice
from types import FrameType

#: What messages, options and results call the two classifications.
SIDES = ("reference", "candidate")


class SoftcmpError(ValueError):
    """Input that softcmp cannot give a trustworthy answer for.

    Examples
    --------
    >>> import softcmp as sc
    >>> try:
    ...     sc.rand_index([1, 1, 2], [1, 2])
    ... except sc.SoftcmpError as error:
    ...     print(error)
    reference has 3 observations but candidate has 2. ...
    """


class SoftcmpWarning(UserWarning):
    """Something that a function which returns no report has to say about its result.

    Examples
    --------
    >>> import warnings, softcmp as sc
    >>> with warnings.catch_warnings(action="ignore", category=sc.SoftcmpWarning):
    ...     sc.rand_index([1, 1, 2, None], [1, 1, 2, 2])
    1.0
    """


def warn(message: str) -> None:
    """Issue a `SoftcmpWarning` that points at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("softcmp."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SoftcmpWarning, stacklevel=level)


def check_choice(argument: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option's value that is not one of its choices."""
    if not isinstance(value, str) or value not in choices:
        raise SoftcmpError(f"{argument}= got {value!r}. Choose from: {', '.join(choices)}.")


def quoted(name: object) -> str:
    """Show a class name or an id in a message: text in quotes, numbers bare."""
    return repr(str(name)) if isinstance(name, str) else str(name)


def some(names: Iterable[object], most: int = 5) -> str:
    """List the first few of some class names or ids for a message."""
    first = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(first[:most] + ["..."] * (len(first) > most))
