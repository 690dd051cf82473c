"""The edge's errors."""

from artglance.errors import ArtglanceError


class SyncError(ArtglanceError):
    """The bundle could not be brought up to date, and is as it was."""

    code = "sync_failed"


class SourceError(ArtglanceError):
    """A camera, video or stream cannot be read."""

    code = "bad_source"


class CardError(ArtglanceError):
    code = "bad_card"
