"""A worker whose writer spoils one question's figure, so that rollbacks are among the work being interrupted."""

from dataclasses import replace

from eval.chaos.workload import QUESTIONS
from tieout.agents import writer
from tieout.cli import main

honest = writer.write


def spoil(blank, *rest):
    draft = honest(blank, *rest)
    return (
        replace(draft, text="A figure was lost.") if blank.question == QUESTIONS["rollback"] and draft.value else draft
    )


if __name__ == "__main__":
    writer.write = spoil
    main()
