"""Signing in by an emailed code."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "clients",
        Column("id", Text, primary_key=True),
        Column("record", Text, nullable=False),
        Column("is_used", Boolean, nullable=False),
        Column("created_at", Double, nullable=False),
    )
    op.create_index("clients_in_order", "clients", ["is_used", "created_at"])
    op.create_table(
        "emailed_codes",
        Column("visit_id", Text, primary_key=True),
        Column("email", Text, nullable=False),
        Column("code_hash", Text),
        Column("tries_left", Integer, nullable=False),
        Column("count_id", Text, nullable=False),
        Column("expires_at", Double, nullable=False, index=True),
    )
    op.create_table(
        "grants",
        Column("id", Text, primary_key=True),
        Column("shopper_id", Text, ForeignKey("shoppers.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("email", Text, nullable=False),
        Column("terms", Text, nullable=False),
        Column("code_hash", Text, nullable=False, unique=True),
        Column("family_hash", Text, unique=True),
        Column("refresh_hash", Text),
        Column("refreshed_at", Double),
        Column("created_at", Double, nullable=False),
        Column("expires_at", Double, nullable=False, index=True),
    )
    op.create_table(
        "signing_keys",
        Column("id", Text, primary_key=True),
        Column("seed", Text, nullable=False),
        Column("expires_at", Double),
    )
    op.create_table(
        "signin_counts",
        Column("id", Text, primary_key=True),
        Column("counter", Text, nullable=False, index=True),
        Column("expires_at", Double, nullable=False, index=True),
    )
