import csv
import json
import re
import shlex
from decimal import Decimal

import click
import openpyxl
import pytest
from click.testing import CliRunner

from tests.harness import SAMPLES, Team, report
from tieout.cli import main

FORMULA = '=HYPERLINK("x");@SUM(1)'


@pytest.fixture(scope="module")
def tieout(stack):
    team = Team.new(stack)
    team.add(report()), team.add(report("Tamsin Tools, Inc.", revenue=900, profit=-20))
    return run_as(team)


def run_as(team):
    runner = CliRunner(env={"TIEOUT_URL": team.stack.address.url, "TIEOUT_KEY": team.admin_key})
    return lambda *arguments, **more: runner.invoke(main, arguments, catch_exceptions=False, **more)


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_companies_go_down_with_their_sources_and_those_left_out(tieout):
    shown = lines(
        tieout("query", "revenue", "goodwill", "-c", "Harlowe", "-c", "Tamsin", "-c", "Alder", "--order-by", "-revenue")
    )
    rows = [line for line in shown if "million" in line]
    assert rows == ["Tamsin Tools, Inc. $900 million [A] – [*1]", "Harlowe Freight, Inc. $750 million [B] – [*1]"]
    assert [line[:18] for line in shown[-4:]] == [
        "Left out: Alder — ",
        "*1 not found in it",
        "A: Tamsin Tools, I",
        "B: Harlowe Freight",
    ]


def test_one_company_has_its_lines_down_and_the_periods_across(tieout):
    shown = lines(tieout("query", 'rows("income")', "-c", "Harlowe", "-p", "FY2023..FY2024"))
    assert shown[2:4] == ["Harlowe Freight, Inc. FY2023 FY2024", "Revenue $600 million [A] $750 million [A]"]
    asked = lines(tieout("ask", "Compare the 2024 revenue of Harlowe Freight and Tamsin Tools."))
    assert "Tamsin Tools, Inc. $900 million [B]" in asked or "Tamsin Tools, Inc. $900 million [A]" in asked


def test_totals_alone_are_shown_with_the_companies_that_passed(tieout):
    shown = "\n".join(lines(tieout("query", "count()", "sum(revenue)", "--where", "net_profit > 0")))
    assert ("\nHarlowe Freight, Inc.\n" in shown, "(n=1): $750 million" in shown) == (True, True), shown


def test_the_table_in_the_readme_is_what_is_printed(team):
    for name in ("norvale_energy_2024_10k.pdf", "norvale_foods_2025_10k.pdf"):
        team.client.upload(SAMPLES / name)
    readme = (SAMPLES.parent.parent / "README.md").read_text()
    ((command, shown),) = re.findall(r"\$ .venv/bin/tieout (query .*?)\n(.*?)```", readme, re.DOTALL)
    assert lines(run_as(team)(*shlex.split(command))) == [" ".join(line.split()) for line in shown.splitlines()]


def test_a_datasets_one_figure_and_its_groups_are_shown(team):
    team.client.upload(SAMPLES / "portfolio_b_positions.csv")
    total = ("query", 'sum("持仓数量")', "--dataset", "portfolio_b_positions")
    assert "839,000" in run_as(team)(*total).stdout
    assert "医药 [A] 124,000 [A]" in lines(run_as(team)(*total, "--group-by", '"行业"'))
    assert "行业" in team.client.query_names().datasets["portfolio_b_positions.csv"]


def test_a_narrow_terminal_cuts_no_figure(tieout):
    measures = ("revenue", "cost_of_revenue", "gross_profit", "net_profit")
    result = tieout("query", *measures, "-p", "FY2023..FY2024", env={"TTY_COMPATIBLE": "1", "COLUMNS": "40"})
    rows = [line for line in click.unstyle(result.stdout).splitlines() if " million" in line]
    assert (" ".join(rows).count(" million"), max(map(len, rows)) <= 40) == (16, True)


def test_csv_has_exact_values_and_no_text_that_a_spreadsheet_would_run(tieout):
    label = FORMULA.replace('"', "'")
    result = tieout("query", f'net_profit as "{label}"', "-c", "Tamsin", "-c", FORMULA, "--csv")
    cell, left_out = csv.DictReader(result.stdout.splitlines())
    assert (Decimal(cell["value"]), cell["unit"], cell["citations"][-3:]) == (-20_000_000, "USD", "-20")
    assert (cell["label"][:2], left_out["kind"], left_out["company"]) == (
        "'=",
        "left_out",
        "'=HYPERLINK(\"x\");'@SUM(1)",
    )


def test_options_override_a_file_and_a_workbook_is_written(tieout, tmp_path):
    given = json.dumps({"measures": ["revenue", "net_profit"], "order_by": "revenue", "limit": 2})
    result = tieout("query", "-f", "-", "--limit", "1", "--json", "--xlsx", str(tmp_path / "a.xlsx"), input=given)
    assert [row["company"] for row in json.loads(result.stdout)["table"]["rows"]] == ["Harlowe Freight, Inc."]
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames
    assert [tieout("query", "-f", "-", input=text).exit_code for text in ("[1]", "{", "{}")] == [2, 2, 2]
    refused = tieout("query", "revenu", "-p", "2024Q5")
    assert (refused.exit_code, "The nearest: revenue" in refused.stderr, "periods[0]" in refused.stderr) == (
        1,
        True,
        True,
    )


def test_a_list_and_a_query_are_saved_shown_run_and_deleted(tieout):
    assert (
        "Tamsin Tools, Inc.; Alder"
        in tieout("lists", "save", "mine", "Tamsin Tools", "-f", "-", input="Alder\n\n").stdout
    )
    tieout("queries", "save", "size", "revenue", "--list", "mine", "--title", "By size")
    assert ("mine" in tieout("lists").stdout, "size By size workspace" in lines(tieout("queries"))) == (True, True)
    again = tieout("query", "-f", "-", input=tieout("queries", "show", "size").stdout)
    assert "$900 million" in again.stdout
    assert again.stdout == tieout("query", "--stored", "size").stdout
    assert [tieout(group, "delete", name).exit_code for group, name in (("queries", "size"), ("lists", "mine"))] == [
        0,
        0,
    ]
