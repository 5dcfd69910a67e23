"""A check's record, put into words."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

Record = dict[str, Any]
_PLACE = re.compile(r"«(\w+)»")

#: What a measurement is compared with: the keyword of `check`, and its name in a sentence.
REFERENCES = {kind: kind for kind in ("theory", "threshold", "baseline", "published")}
REFERENCES["threshold"] = "our threshold"
CAUSES = (
    "The tolerances were derived for the book's settings. With small sizes the large-dimension "
    "limit is rough, with few runs so are the standard errors, any seed can be unlucky, and other "
    "data may break a hypothesis. Try larger sizes or more runs to tell these apart."
)
# Inline, because a notebook loads no style sheet; these colours suit light and dark themes.
_NOTE = (
    "margin:0.4em 0;padding:0.5em 0.8em;border-left:3px solid #c90;"
    "background-color:rgba(204,153,0,0.1)"
)


def reference(record: Record) -> str:
    return REFERENCES[record.get("kind", "theory")]


def numbers(record: Record) -> str:
    among = f" (the worst of {record['entries']})" if record["entries"] > 1 else ""
    return f"{reference(record)} {record['theory']}, measured {record['measured']}{among}"


def rule(record: Record) -> str:
    """Return the tolerance, its reason, and the alternatives that it rules out."""
    text = f"{record['rule']} {record['tolerance']}: {record['because']}"
    if "rejects" in record:
        text = f"{text.rstrip('.')}. This rules out {'; '.join(record['rejects'])}"
    return text


def details(record: Record) -> str:
    """Return all but the claim, as a sentence."""
    text = f"{numbers(record)}; {rule(record).rstrip('.')}."
    return text[0].upper() + text[1:]


def plain(record: Record) -> str:
    return f"{record['claim']}\n  {numbers(record)}\n  {rule(record)}"


def passed_html(record: Record) -> str:
    """Return one line that opens on demand."""
    return (
        f'<details class="rmt-check" id="check-{record["label"]}">'
        f"<summary>✓ {escape(record['claim'])}</summary>"
        f"<p>{escape(details(record))}</p></details>"
    )


def note(title: str, *paragraphs: str) -> dict[str, str]:
    """Return the display data of a calm box."""
    body = "".join(f"<br>{escape(text)}" for text in paragraphs)
    return {
        "text/plain": "\n".join([title, *paragraphs]),
        "text/html": f'<div class="rmt-note" style="{_NOTE}"><b>{escape(title)}</b>{body}</div>',
    }


def requoted(sentences: Sequence[str], new: dict[str, str], known: dict[str, str]) -> list[str]:
    """Fill in the sentences that new numbers complete; with no sentences, list them by name."""
    if not sentences:
        return [f"{key.replace('_', ' ')}: {escape(text)}" for key, text in new.items()]
    return [
        _PLACE.sub(lambda place: f"**{escape(known[place[1]])}**", sentence)
        for sentence in sentences
        if (keys := set(_PLACE.findall(sentence))) & new.keys() and keys <= known.keys()
    ]
