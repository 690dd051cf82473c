"""What a painting's public view holds for the guide."""

import base64
import hashlib
from typing import Any

from artglance.painting import DETAIL_TEXTS
from artglance_server.store.anchors import place
from artglance_server.store.records import Record


def code_of(work: str) -> str:
    """Names a work in links. Its token is random, so nobody can guess one code from another."""
    return base64.urlsafe_b64encode(hashlib.sha256(work.encode()).digest()[:9]).decode()


def guide_of(record: Record) -> dict[str, Any]:
    fields = record.fields
    return {
        "shape": fields.shape,
        "close_ups": fields.close_ups,
        "dimensions": fields.dimensions,
        "alt_text": fields.alt_text,
        "audio": fields.audio,
        "transcript": fields.transcript,
        "details": [
            _detail(record, *pair) for pair in zip(fields.details, record.drawn, strict=True)
        ],
        "number": fields.label_number,
        "code": code_of(record.work),
    }


def _detail(record: Record, shown: Any, drawn: Any) -> dict[str, Any]:
    is_round = record.indexing.shape == "round"
    places = {
        each.feature_key: outline
        for each in record.references
        if (outline := place(drawn, each.key, record.alignments, is_round=is_round))
    }
    return {name: shown.get(name, "") for name in DETAIL_TEXTS} | {
        "translations": shown.get("translations", {}),
        "outline": [] if "picture" in shown else shown["outline"],
        "places": places,
    }
