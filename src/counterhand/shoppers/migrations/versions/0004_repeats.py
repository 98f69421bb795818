"""Recognising a form or a refresh that is sent again."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("form_id", "wrong_hash", "decision"):
        op.add_column("emailed_codes", Column(name, Text))
    op.add_column("grants", Column("replaced", Text))
    op.drop_column("grants", "refreshed_at")
