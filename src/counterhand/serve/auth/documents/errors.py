"""Why a stranger's document cannot be used."""

from typing import Literal

Cause = Literal["bad_url", "unreachable", "malformed", "unsupported"]


class DocumentError(Exception):
    """The message holds nothing of the document, and may be shown to the caller."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause
