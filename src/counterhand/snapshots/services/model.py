"""Published offers. These fields are all that a services snapshot holds."""

from pathlib import Path

from pydantic import BaseModel, Field

from counterhand.snapshots.manifest import Manifest, SnapshotKind

SERVICES = SnapshotKind("services", format_version=1, command="counterhand import services FILE")
SERVICES_FILE = "services.json"

ID_PATTERN = "^[a-z0-9-]+$"
MAX_ID_LENGTH = 48
MAX_TEXT_LENGTH = 5000
MAX_LIST_LENGTH = 100


class ServicePrice(BaseModel):
    amount: str | None = Field(
        None, description="A decimal. Null if the price is on request, or only in `text`."
    )
    up_to: str | None = Field(None, description="The top of a range.")
    is_from: bool = Field(False, description="If true, it may cost more.")
    per: str | None = Field(None, description='What the amount buys, such as "hour".')
    currency: str | None = None
    text: str = Field(description="The owner's own wording.")


class ServiceOffer(BaseModel):
    id: str
    name: str
    summary: str
    tags: list[str]
    inputs: list[str]
    exclusions: list[str]
    # These are None unless the owner published them.
    category: str | None = None
    price: ServicePrice | None = None
    duration_minutes: int | None = None
    booking_url: str | None = None


class ServiceCatalog(BaseModel):
    business: str
    # Sorted by ID.
    offers: list[ServiceOffer]
    # The format of the catalog beside this file, by which related offers are found. 0 if there is none.
    search_format: int = 0


def open_services(folder: Path, manifest: Manifest) -> ServiceCatalog:
    return ServiceCatalog.model_validate_json((folder / SERVICES_FILE).read_bytes())
