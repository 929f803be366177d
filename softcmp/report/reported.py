"""How results show themselves. Each form loads its libraries on first use."""

from collections.abc import Mapping
from typing import Any

from softcmp.files.writing import FilePath, atomic_output
from softcmp.results.findings import Findings
from softcmp.results.matches import Matches
from softcmp.results.standings import Standings


class Reported:
    """Gives a result its printed report, its tables in a notebook and its page."""

    def __repr__(self) -> str:
        from softcmp.report import text

        result = self._result()
        if isinstance(result, Findings):
            return text.comparison_text(result)
        if isinstance(result, Matches):
            return text.matching_text(result)
        return text.leaderboard_text(result)

    def _repr_html_(self) -> str:
        from softcmp.report import notebook

        return notebook.display(self._result())

    def to_html(
        self, path: FilePath | None = None, *, provenance: Mapping[str, str] | None = None
    ) -> str:
        """Make one page with the findings, tables and pictures, which works offline.

        Parameters
        ----------
        path : str or Path, optional
            Where to write it.
        provenance : mapping of label to text, optional
            Lines to show beside the version and options, such as where the inputs came from.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> import softcmp as sc
        >>> page = sc.compare(list("aabb"), [1, 1, 2, 2]).to_html(provenance={"Survey": "2019"})
        >>> "excellent agreement" in page
        True
        """
        from softcmp.report import html

        page = html.page(self._result(), provenance or {})
        if path is not None:
            with atomic_output(path) as temporary:
                temporary.write_text(page, encoding="utf-8")
        return page

    def _result(self) -> Findings | Matches | Standings[Any]:
        assert isinstance(self, Findings | Matches | Standings)
        return self
