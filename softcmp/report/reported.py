"""How results show themselves."""

from softcmp.results.findings import Findings
from softcmp.results.matches import Matches
from softcmp.results.standings import Standings


class Reported:
    """Gives a result its printed report."""

    def __repr__(self) -> str:
        from softcmp.report import text

        if isinstance(self, Findings):
            return text.comparison_text(self)
        if isinstance(self, Matches):
            return text.matching_text(self)
        assert isinstance(self, Standings)
        return text.leaderboard_text(self)
