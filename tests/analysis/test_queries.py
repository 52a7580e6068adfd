"""Queries over datasets."""

import random
import statistics
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from tests.analysis.asking import amount, ask
from tests.harness import Team
from tieout.agents.executor import dataset_names, datasets
from tieout.domain.access import Scope
from tieout.domain.query import QuerySpec

_chance = random.Random(15)


def _sometimes(value):
    return value if _chance.random() > 0.1 else None


TRADES = [
    {
        "Date": date(2023, 11, 1) + timedelta(at // 60),
        "Trade ID": f"T{at:05}",
        "Ticker": _chance.choice(["ELM", "FIR", "OAK", "YEW"]),
        "Desk": _sometimes(_chance.choice(["East", "West", "North"])),
        "Quantity": _chance.randrange(1, 40),
        "Fee (USD)": _sometimes(Decimal(_chance.randrange(-999, 10**6)).scaleb(-_chance.choice((2, 3, 4)))),
    }
    for at in range(17_000)
]
FILES = {
    "trades.csv": "\n".join(",".join(str(cell or "") for cell in row) for row in [TRADES[0], *map(dict.values, TRADES)])
    + "\nTotal,,,,1,2",
    "Atlas holdings.csv": "Name,Sector,Currency,Market Value,Yield\nElm,Oil,USD,10.5,2%\nFir,Oil,EUR,30,4%\n"
    "Oak,Tech,USD,60,1%\nYew,tech.,USD,19.5,3%\nTotal (all),,,120,",
    "quotes.csv": "Name,Price,Currency\nAsh,10,USD\nBox,20,USD\nElm,30,EUR\nFig,1000,JPY",
}


@pytest.fixture(scope="module")
def desk(stack):
    team = Team.new(stack)
    team.ids = {name: team.add(content, name)["id"] for name, content in FILES.items()}
    return team


def query(team, status=200, **fields):
    response = team.http.post("/v1/queries?wait=60", json=fields)
    assert response.status_code == status, response.text
    return response.json()


def shown(answer):
    rows = (row["cells"] for row in answer["table"]["rows"])
    return [
        [" ".join(filter(None, (c["value"]["amount"], c["value"]["unit"]))) if c["value"] else c["text"] for c in row]
        for row in rows
    ]


KEYS = {
    '"Ticker"': lambda row: row["Ticker"],
    '"Desk"': lambda row: row["Desk"],
    'year("Date")': lambda row: str(row["Date"].year),
    'quarter("Date")': lambda row: f"{row['Date'].year}Q{(row['Date'].month + 2) // 3}",
    'month("Date")': lambda row: f"{row['Date']:%Y-%m}",
    'week("Date")': lambda row: "{}-W{:02}".format(*row["Date"].isocalendar()),
}
FIGURES = {
    '"Quantity"': lambda quantity, fee: quantity,
    '"Fee"': lambda quantity, fee: fee,
    '"Fee" * "Quantity" * 1.5% - 2': lambda quantity, fee: fee and fee * quantity * Fraction(15, 1000) - 2,
    'abs("Fee") / "Quantity"': lambda quantity, fee: fee and abs(fee) / quantity,
}
AGGREGATES = {"sum": sum, "mean": statistics.mean, "median": statistics.median, "min": min, "max": max, "count": len}
CONDITIONS = {
    '"Date" = 2024Q1': lambda row: date(2024, 1, 1) <= row["Date"] <= date(2024, 3, 31),
    '"Date" > 2024M2': lambda row: row["Date"] > date(2024, 2, 29),
    '"Date" <= 2024-01-15': lambda row: row["Date"] <= date(2024, 1, 15),
    'year("Date") != 2023': lambda row: row["Date"].year != 2023,
    '"Ticker" in ("elm", "OAK")': lambda row: row["Ticker"] in ("ELM", "OAK"),
    'not "Desk" = "East"': lambda row: row["Desk"] != "East",
    '"Fee" >= USD 500.25': lambda row: (row["Fee (USD)"] or 0) >= Decimal("500.25"),
    '("Quantity" < 3 or contains("Trade ID", "77"))': lambda row: row["Quantity"] < 3 or "77" in row["Trade ID"],
}


def test_a_query_equals_brute_force(desk):
    chance, shelf = random.Random(4), desk.workspace.shelf(Scope())
    sheet = dataset_names.find("trades", shelf)
    for _ in range(40):
        keys, tests = (chance.sample(list(each), chance.randrange(3)) for each in (KEYS, CONDITIONS))
        figure, aggregate, descending = (
            chance.choice(list(FIGURES)),
            chance.choice(list(AGGREGATES)),
            chance.random() < 0.5,
        )
        groups = {}
        for row in TRADES:
            if all(CONDITIONS[test](row) for test in tests):
                found = FIGURES[figure](Fraction(row["Quantity"]), row["Fee (USD)"] and Fraction(row["Fee (USD)"]))
                groups.setdefault(tuple(KEYS[key](row) for key in keys), []).extend([] if found is None else [found])
        expected = {key: AGGREGATES[aggregate](each) for key, each in groups.items() if each or aggregate == "count"}
        measure = f"{aggregate}({figure})"
        spec = QuerySpec(
            (measure,),
            where=" and ".join(tests),
            order_by="-" * descending + measure,
            dataset="t",
            group_by=tuple(keys),
        )
        rows = [row.cells for row in datasets.run(spec, sheet, shelf).rows]
        given = {tuple(c.text for c in row[:-1]): Fraction(row[-1].value.amount) for row in rows if row[-1].value}
        slack = Fraction(1, 10**10) if aggregate == "mean" or "/" in figure else 0
        assert given.keys() == expected.keys(), spec
        assert all(abs(given[key] - expected[key]) <= slack for key in given), spec
        assert list(given.values()) == sorted(given.values(), reverse=descending), spec


def test_a_single_figure_has_a_value_a_unit_and_replays(desk):
    answer = query(desk, dataset="trades.csv", measures=['sum("Fee")'])
    assert Decimal(answer["value"]["amount"]) == sum(row["Fee (USD)"] or 0 for row in TRADES)
    assert (answer["value"]["unit"], answer["query"]["dataset"]) == ("USD", "trades.csv")
    assert f"a figure or a group: {sum(not row['Fee (USD)'] for row in TRADES)}" in answer["text"]
    assert desk.http.get(f"/v1/questions/{answer['id']}/replay").json()["differences"] == []


def test_a_cited_cell_of_a_long_table_is_a_fact_that_opens(desk):
    row, document = TRADES[4321], desk.ids["trades.csv"]
    for answer in (
        query(desk, dataset=document, measures=['"Quantity"'], where='"Trade ID" = "T04321"'),
        ask(desk, "What is the quantity of T04321?"),
    ):
        (cited,) = answer["citations"]
        assert amount(answer) == row["Quantity"] and cited["quote"].endswith(f"| Quantity | {row['Quantity']}")
        around = desk.http.get(f"/v1/documents/{document}/contents?passage={cited['passage']}").json()
        assert "T04321" in around["passages"][0]["text"]
        doubled = desk.http.post("/v1/calculate", json={"expression": "a * 2", "facts": {"a": cited["fact_id"]}})
        assert amount(doubled.json()) == 2 * row["Quantity"]
        assert desk.http.get(f"/v1/questions/{answer['id']}/replay").json()["differences"] == []
    assert desk.workspace.shelf(Scope()).size(desk.workspace.documents.get(document)) == 0


def test_a_question_in_words_carries_a_query_that_gives_its_table(desk):
    asked = ask(desk, "total quantity by ticker in March 2024")
    again = query(desk, **{name: part for name, part in asked["query"].items() if part})
    assert shown(asked) == shown(again) and len(shown(asked)) == 4


def test_rows_are_listed_and_a_limit_says_what_it_cut(desk):
    answer = query(desk, dataset="trades", measures=['"Trade ID"', '"Quantity"'], order_by='-"Quantity"', limit=2)
    largest = [row["Trade ID"] for row in TRADES if row["Quantity"] == 39]
    assert shown(answer) == [[each, "39"] for each in largest[:2]]
    assert answer["table"]["notes"] == [
        "The first 2 of 17,000 are given.",
        f"{len(largest) - 2} more tie with the last.",
    ]
    assert largest[1] in answer["table"]["rows"][1]["cells"][1]["citations"][0]["quote"]
    assert "20,000 cells" in query(desk, dataset="trades", measures=['"Date"', '"Desk"', '"Fee"'])["text"]


@pytest.mark.parametrize(
    ("fields", "table"),
    [
        (
            {"group_by": ['"Sector"'], "measures": ['sum("Market Value")', "count()"]},
            [["Oil", None, "2"], ["Tech", "79.5 USD", "2"]],
        ),
        (
            {"group_by": ['"Currency"'], "measures": ['sum("Market Value" * "Yield")']},
            [["EUR", "1.200 EUR"], ["USD", "1.395 USD"]],
        ),
        ({"measures": ['sum("Market Value")', 'distinct("Sector")']}, [[None, "2"]]),
        ({"measures": ['"Name"'], "where": '"Yield" > mean("Yield")'}, [["Fir"], ["Yew"]]),
        ({"group_by": ['"Sector"'], "measures": ['max("Yield")'], "where": 'min("Yield") > 1%'}, [["Oil", "4 %"]]),
        (
            {"group_by": ['"Name"'], "measures": ['share("Market Value") as "Part"'], "order_by": '-"Part"', "limit": 1}
            | {"where": '"Currency" = "USD"'},
            [["Oak", "66.6666666667 %"]],
        ),
        ({"measures": ["count()"], "where": '"Sector" = "Steel"'}, [["0"]]),
    ],
)
def test_units_follow_the_rows_and_currencies_are_never_added(desk, fields, table):
    assert shown(query(desk, dataset="Atlas holdings.csv", **fields)) == table


@pytest.mark.parametrize(
    "fields",
    [
        {"measures": ['"Name"'], "order_by": '-"Market Value"', "limit": 1},
        {"measures": ['share("Market Value")'], "group_by": ['"Name"']},
        {"measures": ['"Name"'], "where": '"Market Value" > median("Market Value")'},
    ],
)
def test_currencies_are_not_ranked_or_compared_as_if_alike(desk, fields):
    answer = query(desk, dataset="Atlas holdings", **fields)
    assert (answer["status"], answer["table"], "several currencies" in answer["text"]) == ("not_found", None, True)


def test_all_faults_come_at_once_with_the_nearest_names(desk):
    wrong = {
        "measures": ['sum("Quantty")', '"Desk"', 'sum("Ticker")'],
        "group_by": ['month("Fee")'],
        "where": '"Dat" = 2024',
    }
    faults = {fault["field"]: fault["nearest"] for fault in query(desk, 422, dataset="trades", **wrong)["faults"]}
    assert faults == {
        "measures[0]": ["Quantity"],
        "measures[1]": [],
        "measures[2]": [],
        "group_by[0]": [],
        "where": ["Date"],
    }
    assert "trades.csv" in query(desk, 422, dataset="trade.csv", measures=["count()"])["faults"][0]["nearest"]


def test_erasure_leaves_no_columns(team):
    document = team.add(FILES["Atlas holdings.csv"], "a.csv")
    team.workspace.erase(document["id"])
    with team.stack.desk.store.engine.connect() as connection:
        assert f"{document['id']}.1" not in connection.exec_driver_sql("SELECT reading FROM datasets").scalars().all()
    query(team, 422, dataset="a.csv", measures=["count()"])


def test_a_long_table_of_prices_gives_returns_and_a_re_check(team):
    days = [day for day in (date(2024, 1, 1) + timedelta(at) for at in range(420)) if day.weekday() < 5]
    prices = (f"{day},S{n:02},{100 + n + at % 7}.5,9" for at, day in enumerate(days) for n in range(90))
    team.add("\n".join(["Date,Ticker,Close,Volume", *prices]), "prices.csv")
    team.add("Ticker,Shares\nS01,10\nS02,20\nS03,30", "Atlas holdings.csv")
    close = ask(team, "S07's price on January 3, 2024")
    assert (amount(close), close["citations"][0]["quote"]) == (109.5, "2024-01-03 | S07 | 109.5 | 9")
    assert amount(ask(team, "What was the volume of S07 on January 3, 2024?")) == 9
    assert amount(ask(team, "return of S00 from January 1 to January 3, 2024")) == pytest.approx(200 / 100.5)
    held = ask(team, "Re-check the Atlas portfolio")
    checked = team.http_as("reviewer").post(f"/v1/reviews/{held['id']}?wait=60", json={"decision": "approve"}).json()
    assert f"{days[-1]} | S03 | 108.5 | 9" in [cited["quote"] for cited in checked["citations"]], checked["text"]


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"where": '"Price" > USD 15'}, ["Box"]),
        ({"where": 'not "Price" > USD 15'}, ["Ash"]),
        ({"where": '"Price" - USD 15 > 0'}, ["Box"]),
        ({"where": '"Price" > USD 15 or EUR 15 < "Price"'}, ["Box", "Elm"]),
        ({"where": '"Market Value" > USD 20', "dataset": "Atlas holdings.csv"}, ["Oak"]),
        ({"where": '"Currency" = "EUR" and sum("Price") > USD 15', "group_by": ['"Name"']}, []),
        ({"where": '"Currency" = "USD" and sum("Price") > USD 15', "group_by": ['"Name"']}, ["Box"]),
    ],
)
def test_an_amount_in_a_named_currency_is_held_only_against_records_in_it(desk, fields, names):
    answer = query(desk, **{"dataset": "quotes.csv", "measures": ['"Name"']} | fields)
    assert shown(answer) == [[name] for name in names]


def test_a_sum_of_no_rows_says_so(desk):
    answer = query(desk, dataset="quotes.csv", measures=['sum("Price")'], where='"Name" = "Oak"')
    assert (answer["value"], "There are no rows to work it out from" in answer["text"]) == (None, True)
