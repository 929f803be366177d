"""Parts as HTML. Every text is escaped, so that users' names stay text."""

from functools import cache
from typing import Any

import jinja2

from softcmp.report.layout import visible


def render(template: str, **values: Any) -> str:
    """Fill one of the files in ``templates``."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("softcmp.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"visible": visible, "kind": lambda part: type(part).__name__}
    return environment
