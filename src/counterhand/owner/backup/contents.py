"""What a backup holds. This is a stored format."""

import re
from datetime import datetime

from pydantic import BaseModel

from counterhand.ingest.history.file import KEY_FILE
from counterhand.snapshots.orders.storage import ORDERS

FORMAT_VERSION = 2
ABOUT = "counterhand-backup.json"
# Always SQLite, whichever database the shop uses.
DATABASE = "state/alerts.db"
SECRET = "state/secret.key"
HISTORY, CUSTOMER_KEY = ORDERS.history, KEY_FILE
# What the services and the pages publish. They are small, and an owner may have no other copy.
SAVED_SERVICES, SAVED_PAGES = "published/services.json", "published/pages.json"
# Where the console saves backups, in the home.
BACKUPS_FOLDER = "backups"
# How the names of the scratch folders begin, beside a backup and in a home.
SAVING, RESTORING = ".counterhand-backing-up-", ".restoring-"
# Settings, credentials, mappings and the owner's templates.
_OWNERS_FILE = re.compile(r"[^/\\:]+\.toml|templates(/(?!\.\.?(/|$))[^/\\:]+)+")


class About(BaseModel):
    format_version: int = FORMAT_VERSION
    created_at: datetime
    alerts: int = 0
    sign_ins: int = 0
    # Of the secret that signs links and tokens, which is not in the backup if a variable gave it.
    secret_fingerprint: str = ""


def is_copied_as_it_is(name: str) -> bool:
    """Whether a file of this name goes from one home to the other unchanged. None leads out of the home."""
    return name in (SECRET, CUSTOMER_KEY) or bool(_OWNERS_FILE.fullmatch(name))
