import os
import subprocess
import sys

from tieout.finance.formulas import FORMULAS, inputs
from tieout.finance.metrics import METRICS, name


def test_there_are_at_least_45_formulas_and_each_has_both_names():
    calculated = [key for key, formula in FORMULAS.items() if formula.ways[0].op]
    assert len(calculated) >= 45
    assert all(not name(key, "zh").isascii() and name(key, "en").isascii() for key in calculated)


def test_inputs_reach_through_formulas_and_fallbacks():
    assert inputs("gross_margin") >= {"gross_profit", "revenue", "cost_of_revenue"}
    assert inputs("cash_conversion_cycle") >= {"inventory", "receivables", "payables"}
    assert all(inputs(key) and inputs(key) <= METRICS.keys() for key in FORMULAS)


def with_own_formula(folder, expression):
    (folder / "formulas.toml").write_text(f'[goodwill_ratio]\nen = "goodwill ratio"\nis = ["{expression}"]\n')
    code = "from tieout.finance.formulas import inputs; print(sorted(inputs('goodwill_ratio')))"
    environment = os.environ | {"TIEOUT_VOCABULARY": str(folder)}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


def test_an_operator_can_add_a_formula(tmp_path):
    assert with_own_formula(tmp_path, "goodwill / current_assets").stdout.strip() == "['current_assets', 'goodwill']"


def test_a_mistyped_formula_is_named(tmp_path):
    assert "goodwill_ratio cannot be read: is: “godwill”" in with_own_formula(tmp_path, "godwill / 2").stderr
