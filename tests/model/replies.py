"""Replies that find their handles in the prompt, as a model does."""

import re

NONE = {"tool": "none", "parts": [], "words": "", "passage": ""}


def handle(prompt, *words):
    lines = re.findall(r"^([A-Z]\d+): (.*)$", prompt.material, re.MULTILINE)
    return next(name for name, line in lines if all(word in line for word in words))


def picks(op, *figures):
    def reply(prompt):
        facts = [handle(prompt, f"= {figure}") for figure in figures]
        return NONE | {"tool": "calculate", "parts": [{"op": op, "facts": facts}]}

    return reply


def writes(text, *cited, basis=None):
    """`{0}` in the text is the slot of the first line cited."""

    def reply(prompt):
        handles = [handle(prompt, words) for words in cited]
        slots = [f"{{{each}}}" for each in handles]
        view, *more = ({"sources": handles, "text": each.format(*slots)} for each in (text, basis) if each is not None)
        return {"view": view, "basis": more, "confidence": "high", "uncertainty": "none"}

    return reply


def reviews(problems=(), **scores):
    def reply(prompt):
        first = prompt.material.splitlines()[1]
        good = dict.fromkeys(("completeness", "faithfulness", "consistency", "compliance"), 5)
        return {"supported": [handle(prompt, first)], "problems": list(problems), **good, **scores}

    return reply
