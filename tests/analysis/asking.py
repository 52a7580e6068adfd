import pandas as pd

from tests.harness import SAMPLES


def ask(team, text, **fields):
    response = team.http.post("/v1/questions?wait=60", json={"text": text, **fields})
    assert response.status_code == 200, response.text
    return response.json()


def amount(answer):
    assert answer["value"], answer["text"]
    return float(answer["value"]["amount"])


def payloads(team, answer, kind):
    return [message.payload for message in team.workspace.ledger.trace(answer["id"]) if message.type == kind]


def sample_navs():
    """The two sample funds as pandas reads them, with dividends reinvested."""
    table = pd.read_csv(SAMPLES / "fund_nav_2025.csv", parse_dates=["Date"]).sort_values("Date")
    units = (1 + table.Dividend.fillna(0) / table.NAV).groupby(table.Fund).cumprod()
    return table.assign(NAV=table.NAV * units).pivot(index="Date", columns="Fund", values="NAV")
