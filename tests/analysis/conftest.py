import pytest

from tests.harness import SAMPLES, Team, report


@pytest.fixture(scope="session")
def funds(stack):
    """The sample NAV tables and weekly reports, beside an annual report."""
    team = Team.new(stack)
    for path in [*sorted(SAMPLES.glob("*.csv")), *sorted(SAMPLES.glob("*.md"))]:
        team.add(path.read_bytes(), path.name)
    team.add(report())
    return team
