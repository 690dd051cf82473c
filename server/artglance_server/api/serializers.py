"""Paintings as replies show them, with signed URLs for their pictures."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

from artglance.painting import Painting, recordings_in
from artglance_server.catalogue.pictures import Size
from artglance_server.shapes import shape_of
from artglance_server.store import Record
from artglance_server.store.guide import code_of
from artglance_server.store.visibility import status_of

_DAY = 86400


def describe_record(record: Record) -> dict[str, Any]:
    """All that an admin may know, short of URLs."""
    ratings = [each.rating for each in record.references if each.rating is not None]
    source = shape_of(record.fields, (each.looks_round for each in record.references))[1]
    return {
        "id": record.id,
        **dict(record.fields),
        "work": record.work,
        "code": code_of(record.work),
        "indexed_as": record.indexing._asdict() | {"shape_from": source, "pending": record.pending},
        "etag": record.etag,
        "status": status_of(record.fields),
        "revision": record.revision,
        "rating": max(ratings, default=None),
        "lookalikes": sorted({other for each in record.references for other in each.lookalikes}),
        "references": [
            vars(each)
            | {
                "on_card": each.key == record.cover_reference,
                "original": each.original and vars(each.original).copy(),
            }
            for each in record.references
        ],
    }


class PaintingSerializer:
    def __init__(self, secret: bytes, key_id: str = "") -> None:
        """Admins' URLs are tied to the access key `key_id`."""
        self._secret, self._key_id = secret, key_id

    def signature(self, key: str, size: str, by: str = "", until: int = 0) -> str:
        # Keyed BLAKE2 is a MAC in one step, several times quicker than HMAC.
        signed = f"{size} {until} {by} {key}".encode()
        return hashlib.blake2s(signed, digest_size=16, key=self._secret).hexdigest()

    def public(
        self, painting: Painting, languages: Sequence[str] = (), *, for_admin: bool = False
    ) -> dict[str, Any]:
        """An admin's URLs work while the painting is not on view, too."""
        card, key = painting.describe(languages), painting.picture
        url = self.admin_url if for_admin else self._public_url
        card["picture_url"] = key and url(key, "card")
        card["thumbnail_url"] = key and url(key, "thumbnail")
        for part in (card, *card["details"]):
            if audio := part["audio"]:
                public = f"/recordings/{audio['name']}?code={painting.code}"
                audio["url"] = self.recording_url(audio["name"]) if for_admin else public
        return card

    def admin(self, record: Record) -> dict[str, Any]:
        painting = describe_record(record)
        cover = record.cover_reference or None
        painting["picture_url"] = cover and self.admin_url(cover, "card")
        painting["thumbnail_url"] = cover and self.admin_url(cover, "thumbnail")
        painting["recording_urls"] = {it: self.recording_url(it) for it in recordings_in(painting)}
        for reference in painting["references"]:
            reference["image_url"] = self.admin_url(reference["key"], "master")
            reference["thumbnail_url"] = self.admin_url(reference["key"], "thumbnail")
            if original := reference["original"]:
                original["image_url"] = self.admin_url(original["key"], "master")
        return painting

    def _public_url(self, key: str, size: Size) -> str:
        """Works for as long as the picture is on the card of a painting on view."""
        return f"/pictures/{key}?size={size}&signature={self.signature(key, size)}"

    def admin_url(self, key: str, size: Size) -> str:
        return f"/pictures/{key}?size={size}&{self._admin_pass(key, size)}"

    def recording_url(self, name: str) -> str:
        return f"/recordings/{name}?{self._admin_pass(name, 'audio')}"

    def _admin_pass(self, key: str, size: str) -> str:
        """Works until tomorrow ends or the key is revoked. Stable all day, for caching."""
        by, until = self._key_id, (int(time.time()) // _DAY + 2) * _DAY
        return f"by={by}&until={until}&signature={self.signature(key, size, by, until)}"
