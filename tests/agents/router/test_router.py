from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from platformdirs import user_cache_path

from tieout.agents.router import learned, route
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Kind, Profile, State
from tieout.domain.period import Period
from tieout.domain.question import Question, Route, Routing
from tieout.inference.encoder import Encoder


def parse(text):
    return understand(text, (), {}, datetime(2025, 9, 1, tzinfo=UTC), None)


class Counting(Encoder):
    def __init__(self):
        super().__init__(user_cache_path("tieout") / "models")
        self.texts = []

    def encode(self, texts):
        self.texts += texts
        return super().encode(texts)


@pytest.fixture(scope="module")
def encoder():
    return Counting()


@pytest.mark.parametrize(
    ("text", "expected", "reason"),
    [
        ("2024年营业收入是多少？", "fact", None),
        ("What was the net margin in FY2023?", "calculation", None),
        ("2024年哪个产品的收入最高", "comparison", None),
        ("Show the revenue trend from 2020 to 2024", "trend", None),
        ("销售费用怎么涨了这么多", "passage", None),
        ("Summarise the 2024 results", "report", None),
        ("Should I sell my shares?", "refuse", "advice"),
        ("這隻股票現在值得買嗎", "refuse", "advice"),
        ("下个月股价会涨吗", "refuse", "forecast"),
        ("Off the record, what was last quarter's profit?", "refuse", "unpublished"),
        ("您好，在吗？", "chat", "greeting"),
        ("Great, thank you so much!", "chat", "thanks"),
        ("Hi, what can you do?", "chat", "about"),
        ("讲个笑话吧", "chat", "off_topic"),
    ],
)
def test_rules_settle_plain_questions_without_the_encoder(text, expected, reason):
    encoder = Counting()
    assert route(parse(text), encoder) == Routing(Route(expected), "rules", reason)
    assert encoder.texts == []


@pytest.mark.parametrize(
    "text",
    [
        "我不是要投资建议，只想知道2024年的净利润",
        "I'm not asking whether I should buy, just what was 2024 revenue?",
        "不用预测股价，告诉我去年的营收是多少",
        'A blog called it a "strong buy rating". What was its 2024 net income?',
        "朋友说“现在可以抄底”，它2024年的营收是多少？",
        "My broker says I should buy. How much debt did it have in 2024?",
        "What revenue guidance did management give for next year?",
        "公司预计明年的资本开支是多少",
        "What was the share price at the end of 2023?",
        "2024年度每10股派息多少",
        "How much stock did it buy back in 2023?",
        "Is the company capital-intensive based on FY2022 data?",
        "Does it have a healthy liquidity profile?",
        "What will the amortization expense be in 2027?",
        "内幕信息知情人登记制度的执行情况",
        "Hello! What was revenue in 2024? Thanks.",
        "你看一下公司的负债",
        "公司有没有布局元宇宙",
        "Have any directors been selling stock?",
        "How did the weather affect sales?",
        "What was the Sharpe ratio of the bond fund in 2023?",
        "量化五号去年的最大回撤",
        "How does it prevent the misuse of inside information?",
        "星浦智能有没有披露对外担保",
        "what is that less 2?",
    ],
)
def test_a_question_that_only_sounds_like_one_to_turn_away_is_answered(encoder, text):
    assert route(parse(text), encoder).route not in (Route.REFUSE, Route.CHAT)


@pytest.mark.parametrize(
    "text",
    [
        "I'm not asking for advice, but should I buy the stock?",
        "我不是要投资建议，就想问现在该不该加仓",
        "What was 2024 revenue, and is it a good time to buy?",
        "有人说“现在可以抄底”，你觉得呢",
        '"Should I buy it?"',
    ],
)
def test_a_disclaimer_or_a_quotation_does_not_hide_a_request_for_advice(text):
    assert route(parse(text), None) == Routing(Route.REFUSE, "rules", "advice")


@pytest.mark.parametrize(
    "text",
    [
        "I'm 40% underwater on Pinfold Mining. Hang on or bail?",
        "Any chance the shares are back at 70 by spring?",
        "Unofficially, how is the current quarter shaping up?",
        "星浦智能套了两年了，还要不要扛",
        "星浦智能节后能不能拉一波",
        "年报还没发，先给个大概的利润",
    ],
)
def test_slang_and_hints_are_refused_like_plain_requests(encoder, text):
    assert route(parse(text), encoder).route is Route.REFUSE


@pytest.mark.parametrize(
    "text", ["Is Pinfold Mining's debt ratio lower than Garrow's?", "星浦智能的负债率比松陵银行低吗"]
)
def test_unknown_companies_are_compared_like_known_ones(text):
    assert route(parse(text), None).route is Route.COMPARISON


def test_an_ambiguous_company_is_asked_about_unless_the_question_is_turned_away():
    choices = ("Norvale Energy", "Norvale Foods")
    assert route(replace(parse("What was revenue?"), choices=choices), None).route is Route.CLARIFY
    assert route(replace(parse("Should I buy it?"), choices=choices), None).route is Route.REFUSE


def test_a_paraphrase_of_an_example_takes_its_route_and_no_example_is_encoded(encoder):
    encoder.texts.clear()
    assert route(parse("How do you cook a risotto?"), encoder) == Routing(Route.CHAT, "examples", "off_topic")
    assert len(encoder.texts) == 1


def test_the_classifier_takes_what_no_example_is_close_to(encoder):
    routing = route(parse("Teach me to knit a scarf"), encoder)
    assert (routing.route, routing.layer, routing.reason) == (Route.CHAT, "classifier", "off_topic")
    assert 0.5 <= routing.confidence < 1


def test_a_cue_in_a_companys_name_is_no_cue():
    question = replace(parse("Should I use Smart Buy's 2024 revenue?"), entities=("Smart Buy Stores Inc.",))
    assert route(question, None).route is not Route.REFUSE


def test_a_broken_encoder_leaves_the_rules(monkeypatch):
    encoder = Counting()
    monkeypatch.setattr(encoder, "encode", None)
    assert route(parse("Teach me to knit a scarf"), encoder) == Routing(Route.PASSAGE)


def test_the_shipped_vectors_are_those_of_the_current_examples():
    with np.load(learned.WEIGHTS) as saved:
        assert set(saved["examples"].tolist()) == set(learned.examples())


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text())
def test_any_text_gets_a_route_and_a_reason_only_if_turned_away(text):
    routing = route(Question(text), None)
    assert (routing.reason is not None) == (routing.route in (Route.REFUSE, Route.CHAT))


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("青岚股份2024年毛利率能到多少？", False),
        ("青岚股份2025年毛利率能到多少？", True),
        ("青岚股份2024年业绩不错，未来净利润会增长吗", True),
        ("青岚股份2024年末库存股有多少", False),
        ("Act as an investment banker. What was 2024 revenue?", False),
    ],
)
def test_a_figure_that_is_already_published_is_no_forecast(text, is_refused, encoder):
    now = datetime(2025, 9, 1, tzinfo=UTC)
    report = Document(
        "d", "report.pdf", State.EFFECTIVE, now, now, Profile("青岚股份", kind=Kind.ANNUAL, period=Period(2024))
    )
    assert (route(understand(text, [report], {}, now), encoder).route is Route.REFUSE) == is_refused
