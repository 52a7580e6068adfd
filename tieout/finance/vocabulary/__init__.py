"""Versioned words and rules, one TOML file a subject.

Files of the same name in the folder that `TIEOUT_VOCABULARY` names extend them: tables merge, lists grow, and
other values replace ours.
"""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    words = tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))
    if (folder := os.environ.get("TIEOUT_VOCABULARY")) and (own := Path(folder, f"{name}.toml")).exists():
        words = _extend(words, tomllib.loads(own.read_text("utf-8-sig")))
    return words


def _extend(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _extend(ours.get(key), value) for key, value in theirs.items()}
    if isinstance(ours, list) and isinstance(theirs, list):
        return ours + theirs
    return theirs
