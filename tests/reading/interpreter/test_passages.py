from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.interpreter.documents import fact, read, worth
from tieout.domain.blocks import Cell, Table, Text

PARAGRAPH = " ".join(
    f"Depot number one handled ${amount} million of freight over the year." for amount in range(11, 16)
)


def assert_quotes_are_in_their_passages(reading):
    assert [passage.number for passage in reading.passages] == list(range(len(reading.passages)))
    for number, each in enumerate(reading.facts):
        passage, quote = reading.passages[each.source.passage], each.source.quote
        assert (quote if each.source.column is None else quote.rpartition(" | ")[2]) in passage.text
        assert (each.id, each.source.page) == (f"d.1.{number}", passage.page)


def test_text_is_cut_between_paragraphs_and_sentences():
    reading = read("# Depots", *[PARAGRAPH] * 6, " ".join([PARAGRAPH] * 9))
    assert all(600 <= len(passage.text) <= 1000 for passage in reading.passages[:-1])
    assert {passage.section for passage in reading.passages} == {("Depots",)}
    assert_quotes_are_in_their_passages(reading)


def test_a_passage_never_runs_over_a_page():
    assert [passage.page for passage in read(Text("One.", 1), Text("Two.", 2)).passages] == [1, 2]


def test_a_table_over_two_pages_repeats_its_caption_unit_and_header():
    rows = [(8, "项目", "2024", "2023"), (8, "货币资金", "910.00", "880.00"), (9, "存货", "3,120.50", "2,870.00")]
    cells = [
        Cell(text, row, column, page=page) for row, (page, *line) in enumerate(rows) for column, text in enumerate(line)
    ]
    reading = read(Text("合并资产负债表", 8, heading=1), Text("单位：万元", 8), Table(tuple(cells), page=8))
    inventory = fact(reading, "3,120.50")
    assert (worth(inventory), inventory.source.page) == ((31_205_000, "CNY"), 9)
    assert reading.passages[-1].text == "合并资产负债表 单位：万元\n项目 | 2024 | 2023\n存货 | 3,120.50 | 2,870.00"


def test_a_past_question_stays_with_its_answer_and_gives_no_fact():
    pairs = ["问：听说2024年营业收入有50亿元？\n答：2024年营业收入为9.6亿元。", "问：何时分红？\n答：请关注公告。"]
    reading = read(*map(Text, pairs))
    assert [passage.text for passage in reading.passages] == pairs
    assert (reading.profile.kind, [each.quantity.amount for each in reading.facts]) == ("qa", [960_000_000])


WORDS = [
    "2024",
    "2023",
    "Total",
    "Revenue",
    "其中：",
    "合计",
    "本期",
    "期初余额",
    "(in millions)",
    "—",
    "5",
    "(1,250)",
    "12%",
    "$3.10",
]
WORDS += [
    "Change",
    "Note",
    "March 31",
    "February 29",
    "万元",
    "Balance Sheet",
    "4 5",
    "1-3 years",
    "Less:",
    "一、收入",
    "0",
    "and",
]
cells = st.lists(st.tuples(st.sampled_from(WORDS), st.integers(1, 2), st.integers(1, 2)), min_size=1, max_size=4)
tables = st.lists(cells, max_size=7).map(
    lambda rows: Table(
        tuple(
            Cell(text, row, column + row % 2 * down // 2, down, across)
            for row, line in enumerate(rows)
            for column, (text, down, across) in zip(range(0, 8, 2), line, strict=False)
        )
    )
)
texts = st.builds(Text, st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), heading=st.sampled_from([None, 1]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(tables | texts, max_size=4))
def test_any_blocks_are_read_and_every_quote_is_in_its_passage(blocks):
    assert_quotes_are_in_their_passages(read(*blocks))
