import pytest

from tieout.domain.errors import Unreadable

TABLE = [["", "2024", "2023"], ["Net sales", "1,520", "1,300"], ["Loss", "(12)", ""]]


@pytest.mark.parametrize(
    "source",
    [
        "| | 2024 | 2023 |\n|---|--:|--:|\n| **Net sales** | 1,520 | 1,300 |\n| Loss | (12) | |",
        "| | 2024 | 2023\nNet sales | 1,520 | 1,300\nLoss | (12)",
        "| 2024 | 2023 |\n|---|---|\n| Net<br>sales | 1,520<sup>2</sup> | 1,300 |\n| Loss | (12) |",
        "<table><tr><td><td>2024<td>2023<tr><td>Net sales<td>1,520<td>1,300<tr><td>Loss<td>(12)</table>",
    ],
)
def test_markdown_tables_however_loosely_written(look, source):
    assert look(f"(In millions)\n{source}\n\nSales rose.", "a.md") == ["(In millions)", TABLE, "Sales rose."]


def test_markdown_keeps_heading_levels_and_a_year_that_opens_a_line(read):
    blocks = read("## Outlook\n\n2024. A good year", "a.md")
    assert [(block.text, block.heading) for block in blocks] == [("Outlook", 2), ("2024. A good year", None)]


@pytest.mark.parametrize(
    "source",
    [
        "               2024     2023\n-----\nNet sales.... 1,520    1,300\n\nLoss           (12)",
        "\t2024\t2023\nNet sales\t1,520\t1,300\nLoss\t(12)",
        "┌───┬───┐\n│ │2024│2023│\n│Net sales│1,520│1,300│\n│Loss│(12)│ │\n└───┴───┘",
    ],
)
def test_plain_text_tables(look, source):
    assert look(f"(In millions)\n{source}\n\nSales rose.", "a.txt") == ["(In millions)", TABLE, "Sales rose."]


def test_a_lone_figure_goes_under_the_header_it_is_aligned_with(look):
    source = "项目        2024年    2023年\n营业收入       520       480\n其他收益                  12\n"
    assert look(source, "a.txt")[0][2] == ["其他收益", "", "12"]


def test_a_lone_figure_gets_no_column_where_nothing_is_aligned(look):
    source = "项目 2024年 2023年\n营业收入 520 480\n其他收益 12\n净利润 52 48\n"
    assert look(source, "a.txt")[0][1:3] == [["营业收入", "520", "480"], ["其他收益 12", "", ""]]


def test_wrapped_lines_are_joined_and_sentences_are_no_table(look):
    source = "Results\nSales rose, as expected, to $5 million.  Costs at the North\nDepot fell, too.  Good.\n"
    assert look(source, "a.txt") == ["Results", " ".join(source.split()[1:])]


def test_csv_saved_as_text_is_a_table(look):
    assert look("Item,2024\nSales,520\n", "a.txt") == [[["Item", "2024"], ["Sales", "520"]]]


@pytest.mark.parametrize(
    ("source", "filename"),
    [
        ("问题,回答\n何时分红？,五月。\n产能？,充足。\n", "a.csv"),
        ('{"question": "何时分红？", "answer": "五月。"}\n{"問題": "产能？", "回覆": "充足。"}\n', "a.jsonl"),
        ("问：何时分红？\n答：五月。\n\n问题2：产能？\n回复：充足。\n", "a.txt"),
        ("**Q1:** 何时分红？\n**A1:** 五月。\n\n2、产能？\n\n答：充足。\n", "a.md"),
    ],
)
def test_each_past_question_is_one_paragraph_with_its_answer(look, source, filename):
    assert look(source, filename) == ["问：何时分红？\n答：五月。", "问：产能？\n答：充足。"]


def test_a_record_keeps_its_other_columns(look):
    assert look("Date,Question,Answer\n2024-05-06,When?,In May.\n", "a.csv") == [
        "Q: When?\nA: In May.\nDate: 2024-05-06"
    ]


@pytest.mark.parametrize(("source", "message"), [('{"price": 5}', 'Record 1 has no "question"'), ("\n{oops", "Line 2")])
def test_other_json_is_refused_with_the_cause(read, source, message):
    with pytest.raises(Unreadable, match=message):
        read(source, "a.json")
