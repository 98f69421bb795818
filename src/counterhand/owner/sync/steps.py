"""What one step of a round did."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from counterhand.core.notices import Surface, worded


@dataclass(frozen=True)
class SyncStep:
    name: str
    state: Literal["published", "unchanged", "held_back", "delivered", "skipped", "failed"]
    message: str
    revision: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        return self.state in ("held_back", "failed")

    def worded(self, surface: Surface) -> Self:
        warnings = [worded(warning, surface) for warning in self.warnings]
        return replace(self, message=worded(self.message, surface), warnings=warnings)
