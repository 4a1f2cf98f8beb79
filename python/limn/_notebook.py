"""What Jupyter shows for a run."""
from __future__ import annotations

import warnings
from html import escape
from typing import TYPE_CHECKING

from limn._errors import Error, LimnWarning
from limn._records import printable

if TYPE_CHECKING:
    from limn._run import Run

_MOST_PRINTS = 10
_GREEN, _RED, _GREY = "#2e9e4f", "#d9372c", "#888"


def _text(text: str) -> str:
    """Jupyter looks for formulas everywhere but in `pre` and `code`, so all text goes in those."""
    return escape(printable(text))


def _first_prints(run: Run) -> list[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LimnWarning)
        prints = run.prints(nth=range(_MOST_PRINTS + 1))
    lines = [str(each) for each in prints[:_MOST_PRINTS]]
    return lines + (["... prints() has the rest"] if len(prints) > _MOST_PRINTS else [])


def run_html(run: Run) -> str:
    summary, _, details = run._outcome().partition("\n")
    colour, prints = _GREY, []
    try:
        if run.has_report:
            colour, prints = _GREEN if run.ok else _RED, _first_prints(run)
    except Error as error:
        prints = [str(error)]
    trace = "with" if run.has_trace else "without"
    style = 'style="white-space: pre-wrap; margin: 0.3em 0"'
    blocks = [
        f"<b>{_text(summary)}</b>",
        _text(details),
        _text("\n".join(prints)),
        _text(f"{run.width}×{run.height} tiles, {trace} a trace, in {run.path}"),
    ]
    body = "".join(f"<pre {style}>{block}</pre>" for block in blocks if block)
    return f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">{body}</div>'
