from tieout.reading.interpreter import interpret
from tieout.reading.readers.markdown import parse

SUMMARY = """# 青岚股份有限公司2024年年度报告摘要

## （1）近三年主要会计数据和财务指标

追溯调整或重述原因

同一控制下企业合并

单位：元

| | 2024年 | 2023年 |
|---|---|---|
| 营业收入 | 9,600.00 | 8,000.00 |
| 经营活动产生的现金流量净额 | 1,200.00 | 1,100.00 |
"""


def test_a_merger_given_as_the_reason_for_restating_does_not_make_the_key_figures_a_parts():
    reading = interpret(parse(SUMMARY), document_id="d", edition=1, filename="summary.md")
    assert reading.profile.kind == "summary"
    assert {(fact.metric, fact.basis.segment) for fact in reading.facts} == {
        ("revenue", None),
        ("operating_cash_flow", None),
    }
