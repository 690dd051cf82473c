"""Score labelled photos, and draw up a report that shows each miss."""

import base64
import statistics
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape

from artglance.collection import Collection
from artglance.errors import ImageError
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from artglance.imaging.resize import fit
from artglance.options import Find
from artglance.recognizer import Recognizer
from artglance_server.errors import NotFoundError
from artglance_server.quality.ground_truth import Labelled
from artglance_server.quality.rating import BEST
from artglance_server.recognition import Answer, recognize
from artglance_server.store import Store

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Artglance evaluation</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: auto; padding: 1rem }}
section {{ border-top: 1px solid #ccc; margin-top: 2rem; overflow-wrap: anywhere }}
h2 {{ font-size: 1.1rem }} .wrong h2 {{ color: #b3261e }}
img {{ max-width: 100%; max-height: 24rem }}
figure {{ display: flex; gap: 1rem; align-items: start; margin: 1rem 0 }}
figure img {{ max-width: 9rem; max-height: 9rem }}
</style>
<h1>Artglance evaluation</h1>
<ul>{summary}</ul>
{misses}
</html>
"""


@dataclass
class Evaluation:
    photos: int = 0
    known: int = 0
    """Photos whose main painting is in the catalogue."""
    first: int = 0
    shown: int = 0
    found: int = 0
    wrong: int = 0
    milliseconds: list[float] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    absent: set[str] = field(default_factory=set)
    misses: list[tuple[bool, str]] = field(default_factory=list)
    """Whether it is a wrong name, and its part of the report."""

    def summary(self, find: Find) -> list[str]:
        lines = [
            f"Photos: {self.photos:,}, of which {self.known:,} are of a painting in the catalogue.",
            f"Named first: {self.first:,} of {self.known:,}.",
            *([f"Paintings in view found: {self.found:,} of {self.shown:,}."] * (find == "all")),
            f"Wrong names: {self.wrong:,}.",
        ]
        if self.milliseconds:
            lines.append(f"Median time: {statistics.median(self.milliseconds):.1f} ms.")
        if self.absent:
            some = ", ".join(sorted(self.absent)[:10]) + ", ..." * (len(self.absent) > 10)
            lines.append(f"Labels not on view in the catalogue, taken as unknown works: {some}")
        return lines + [f"Not scored: {problem}" for problem in self.unreadable]

    def report(self, find: Find) -> str:
        """One HTML file that needs nothing else, with the wrong names first."""
        return _PAGE.format(
            summary="".join(f"<li>{escape(line)}</li>" for line in self.summary(find)),
            misses="\n".join(text for _, text in sorted(self.misses, key=lambda miss: not miss[0])),
        )


def evaluate(
    store: Store, collection: Collection, photos: Iterable[Labelled], find: Find
) -> Evaluation:
    score, recognizer = Evaluation(), Recognizer(collection, store.settings.matching)
    for label in photos:
        try:
            start = time.perf_counter()
            answer = recognize(recognizer, Photo(label.path), find, ())
        except ImageError as error:
            score.unreadable.append(f"{label.path}: {error}")
            continue
        score.milliseconds.append(1000 * (time.perf_counter() - start))
        named = [match.painting.id for match in answer.result.matches]
        score.photos += 1
        score.known += bool(label.main)
        score.first += label.is_first(named)
        score.shown += len(label.expected)
        score.found += len(label.expected.intersection(named))
        score.wrong += len(wrong := label.wrong(named))
        score.absent |= label.absent
        missed = set() if label.is_first(named) else set(label.main)
        if find == "all":
            missed |= label.expected.difference(named)
        if wrong or missed:
            score.misses.append((bool(wrong), _miss(store, label, answer, bool(wrong), missed)))
    return score


def _miss(store: Store, label: Labelled, answer: Answer, wrong: bool, missed: set[str]) -> str:
    result = answer.result
    said = [f"{m.painting.id} ({m.confidence:.2f})" for m in result.matches] or ["unknown"]
    said += [f"suggested {each.painting.id} ({each.reason})" for each in result.suggestions]
    said += [f"hint: {result.hint}"] if result.hint else []
    figures = [_figure(store, "Expected", each) for each in sorted(missed)]
    figures += [_figure(store, "Named", match.painting.id) for match in result.matches]
    return (
        f'<section class="{"wrong" if wrong else "missed"}">'
        f"<h2>{'Wrong name' if wrong else 'Missed'}: {escape(str(label.path))}</h2>"
        f"{_image(encode_jpeg(fit(answer.draw(store), 1000), 75), 'The photo')}"
        f"<p>Label: {escape(', '.join(sorted(label.expected | label.absent)) or 'unknown')}. "
        f"Answer: {escape('; '.join(said))}.</p>{''.join(figures)}</section>"
    )


def _figure(store: Store, role: str, painting_id: str) -> str:
    with suppress(NotFoundError):  # removed a moment ago
        record = store.get(painting_id)
        lines = [f"{role}: {record.id}", record.fields.title, record.fields.artist]
        for each in record.references:
            if each.rating is not None:
                lines.append(
                    f"{each.origin} is rated {each.rating}/{BEST}. {' '.join(each.reasons)}"
                )
        caption = "<br>".join(escape(line) for line in lines if line)
        picture = _image(store.thumbnail(record.cover_reference), record.id)
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"
    return ""


def _image(jpeg: bytes, description: str) -> str:
    data = base64.b64encode(jpeg).decode()
    return f'<img alt="{escape(description)}" src="data:image/jpeg;base64,{data}">'
