from datetime import date
from decimal import Decimal

from tieout.domain.quantity import Quantity

FILING = """<?xml version="1.0"?><html><body><div style="display:none"><ix:header><ix:resources>
<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
<xbrli:unit id="pure"><xbrli:measure>xbrli:pure</xbrli:measure></xbrli:unit>
<xbrli:unit id="eps"><xbrli:divide><xbrli:measure>iso4217:USD</xbrli:measure>
<xbrli:measure>xbrli:shares</xbrli:measure></xbrli:divide></xbrli:unit>
<xbrli:context id="q"><xbrldi:explicitMember>hf:RailMember</xbrldi:explicitMember>
<xbrli:startDate>2024-03-31</xbrli:startDate><xbrli:endDate>2024-06-29</xbrli:endDate></xbrli:context>
</ix:resources></ix:header></div>
<table><tr><td/><td>2024</td></tr>
<tr><td>Loss</td><td>(<ix:nonFraction name="us-gaap:NetIncomeLoss" contextRef="q" unitRef="usd" scale="6" sign="-"
 format="ixt:num-comma-decimal">1.250,5</ix:nonFraction>)</td></tr>
<tr><td>EPS</td><td><ix:nonFraction name="e" contextRef="q" unitRef="eps">1.37</ix:nonFraction></td></tr>
<tr><td>Rate</td><td><ix:nonFraction name="r" contextRef="q" unitRef="pure" scale="-2">12.5</ix:nonFraction></td></tr>
<tr><td>Other</td><td><ix:nonFraction name="o" contextRef="q" unitRef="usd"
 format="ixt:fixed-zero">—</ix:nonFraction></td></tr>
<tr><td>Lost</td><td><ix:nonFraction name="l" contextRef="gone" unitRef="usd">7</ix:nonFraction></td></tr>
</table></body></html>"""


def test_tags_give_sign_scale_unit_period_and_members(read):
    (table,) = read(FILING, "a.htm")
    loss, eps, rate, other = (cell.tag for cell in table.cells if cell.tag)
    assert (loss.concept, loss.members) == ("us-gaap:NetIncomeLoss", ("hf:RailMember",))
    assert loss.quantity == Quantity(Decimal(-1_250_500_000), "USD", 6)
    assert (loss.period.end, loss.period.months) == (date(2024, 6, 29), 3)
    assert eps.quantity == Quantity(Decimal("1.37"), "USD", per="share")
    assert (rate.quantity, other.quantity.amount) == (Quantity(Decimal("12.5"), "%"), 0)


def test_signs_join_their_numbers_and_spacers_vanish(look):
    page = """<table><tr><td><td><td colspan=2>2024<td><td><td>2023<td><td>
    <tr><td>Sales<td>&nbsp;<td>$<td>(1,250<td>)<td><td>$<td>980<td>
    <tr><td>Margin<td><td><td>12.5<td>%<td><td><td>(0.6<td>)%</table>"""
    assert look(page, "a.html") == [
        [["", "2024", "2023"], ["Sales", "$(1,250)", "$980"], ["Margin", "12.5%", "(0.6)%"]]
    ]


def test_a_percent_column_is_not_joined_to_a_year(look):
    page = "<table><tr><td>Item<td>2024<td>%<tr><td>Sales<td>980<td>12</table>"
    assert look(page, "a.html") == [[["Item", "2024", "%"], ["Sales", "980", "12"]]]


def test_cells_keep_their_column_under_a_row_span(look):
    page = "<table><tr><td rowspan=2>Item<td colspan=2>Year<tr><td>2024<td>2023<tr><td>Sales<td>5<td>4</table>"
    assert look(page, "a.html")[0][1] == ["", "2024", "2023"]


def test_footnote_marks_stay_out_of_numbers(look):
    page = '<table><tr><td>EPS<sup>(1)</sup><td>0.84<span style="position:relative;top:-3pt">2</span></table>'
    assert look(page, "a.html") == [[["EPS", "0.84"]]]


def test_indents_come_from_styles_spaces_and_empty_cells(read):
    page = """<table><tr><td colspan=2>Costs<td>9<tr><td colspan=2 style="padding:0 0 0 12pt">Fuel<td>4
    <tr><td colspan=2>&nbsp;&nbsp;Rent<td>3<tr><td><td>Pay<td>2</table>"""
    top, *parts = (cell.indent for cell in read(page, "a.html")[0].cells if cell.column == 0)
    assert len(parts) == 3
    assert min(parts) > top


def test_tables_that_only_arrange_text_are_unwrapped(look):
    page = """<table><tr><td><p>Results</p><table><tr><td>•<td>Sales rose.<tr><td>•<td>Costs fell.</table>
    <table><tr><td colspan=2>(In millions)<tr><td><td>2024<tr><td>Sales<td>5</table></table>"""
    assert look(page, "a.html") == [
        "Results",
        "• Sales rose.",
        "• Costs fell.",
        "(In millions)",
        [["", "2024"], ["Sales", "5"]],
    ]


def test_bold_lines_are_headings_and_page_footers_are_dropped(read):
    pages = (
        f'<p><b>{name}</b></p><p>Harlowe | {n}</p><hr style="page-break-after:always">' for n, name in enumerate("ABC")
    )
    blocks = read("".join(pages) + "<p><b>Note.</b> Sales rose.</p>", "a.html")
    assert [(block.text, bool(block.heading)) for block in blocks] == [
        ("A", True),
        ("B", True),
        ("C", True),
        ("Note. Sales rose.", False),
    ]


def test_scripts_and_entities_of_the_file_are_not_read(look, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    page = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{other.as_uri()}">]><script>private</script><p>a &x;</p>'
    texts = look(page, "a.html")
    assert texts[-1] == "a &x;"
    assert "private" not in str(texts)


def test_an_ambiguous_date_in_a_document_stays_as_printed(look):
    assert look("<table><tr><td>Item<td>01/02/2024<tr><td>Cash<td>5</table>", "a.html")[0][0] == ["Item", "01/02/2024"]


def test_invisible_padding_is_no_part_of_a_number(look):
    page = '<table><tr><td>Sales<td style="visibility:hidden">0<td>12<span style="visibility:hidden">0)</span></table>'
    assert look(page, "a.html") == [[["Sales", "12"]]]
