"""A query that may not be the one meant, put back to the asker."""

from dataclasses import replace

from tieout.agents.writer.descriptions import Descriptions
from tieout.domain.answer import Answer, Status
from tieout.domain.query import QuerySpec
from tieout.domain.question import Question
from tieout.finance.queries.periods import listed
from tieout.finance.queries.validation import read


def ask_back(blank: Answer, question: Question) -> Answer:
    words, query = Descriptions(question.language), read(question.query or QuerySpec())
    described = words.query(query, [period for each in query.periods for period in listed(each)])
    key = "unread" if question.unread else "unsure"
    text = words.say(key, query=described, words=words.phrases.listed(question.unread))
    return replace(blank, status=Status.CLARIFY, text=text)
