"""The server's errors. Each has a stable code and the HTTP status that reports it."""

from collections.abc import Mapping, Sequence
from typing import Any

from artglance.errors import ArtglanceError


class ServerError(ArtglanceError):
    status = 500
    retry_after: int | None = None
    details: Mapping[str, Any] = {}
    """What a reply says besides the code and the message."""


class InvalidError(ServerError):
    code, status = "invalid", 422

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        """`fields` says what is wrong with each field, for a form to show beside it."""
        super().__init__(message)
        if fields:
            self.details = {"fields": [{"field": f, "message": m} for f, m in fields.items()]}


class UnauthorizedError(ServerError):
    code, status = "unauthorized", 401


class ForbiddenError(ServerError):
    code, status = "forbidden", 403


class NotFoundError(ServerError):
    code, status = "not_found", 404


class UploadStalledError(ServerError):
    code, status = "upload_stalled", 408


class ConflictError(ServerError):
    code, status = "conflict", 409


class EditConflictError(ConflictError):
    code = "edit_conflict"

    def __init__(self, conflicts: Sequence[Mapping[str, Any]]) -> None:
        names = ", ".join(each["field"] for each in conflicts[:5])
        super().__init__(
            f"Nothing was saved, since {names} is not what you started from. "
            "Choose between the two texts."
        )
        self.details = {"conflicts": conflicts}


class StaleError(ServerError):
    code, status = "stale", 412


class TooLargeError(ServerError):
    code, status = "too_large", 413


class RateLimitedError(ServerError):
    code, status, retry_after = "rate_limited", 429, 1


class BusyError(ServerError):
    code, status, retry_after = "busy", 503, 1


class UnavailableError(ServerError):
    code, status, retry_after = "database_unavailable", 503, 5


class DamagedError(UnavailableError):
    code = "database_damaged"

    @classmethod
    def of(cls, cause: object) -> "DamagedError":
        return cls(f"The catalogue is damaged ({str(cause).rstrip('.')}). Restore a backup.")


class NewerDataError(ServerError):
    code, status = "newer_data", 503

    def __init__(self, evidence: str) -> None:
        super().__init__(
            f"This data was written by a newer Artglance ({evidence}). "
            "It has not been changed. Upgrade Artglance."
        )


class DiskFullError(ServerError):
    code, status = "disk_full", 507

    def __init__(self, message: str | None = None) -> None:
        super().__init__(
            message
            or "The disk is full or cannot be written, so nothing was saved. "
            "Free some space and try again."
        )
