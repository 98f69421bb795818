"""The current table definitions. A change here needs a migration. Times are Unix seconds."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, MetaData, Table, Text, text

# The newest revision in migrations/versions.
VERSION = "0004"

metadata = MetaData()

shoppers = Table(
    "shoppers",
    metadata,
    # A random pseudonym, used in the audit log. Erasing this row unlinks the log from the shopper.
    Column("id", Text, primary_key=True),
    # A hash of the issuer and the subject.
    Column("identity", Text, nullable=False, unique=True),
    # Kept only while the shopper has alerts. `mailbox` is a hash of it.
    Column("email", Text),
    Column("mailbox", Text, index=True),
    Column("seen_at", Double, nullable=False),
)

unsubscribed = Table(
    "unsubscribed", metadata, Column("mailbox", Text, primary_key=True), Column("at", Double, nullable=False)
)

alerts = Table(
    "alerts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("shopper_id", Text, ForeignKey("shoppers.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("variant_key", Text, nullable=False, index=True),
    # A `VariantIdentity` as JSON, updated at each delivery.
    Column("variant", Text, nullable=False),
    Column("reference", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("link_base", Text, nullable=False),
    # The time to confirm counts from here, so a new link moves it.
    Column("created_at", Double, nullable=False),
    # "elicitation" or "link", and the text that the shopper agreed to.
    Column("consent_method", Text),
    Column("consent_text", Text),
    Column("consented_at", Double),
    Column("closed_at", Double),
    Index(
        "one_open_alert_a_variant",
        "shopper_id",
        "variant_key",
        unique=True,
        sqlite_where=text("closed_at IS NULL"),
        postgresql_where=text("closed_at IS NULL"),
    ),
)

outbox = Table(
    "outbox",
    metadata,
    # An alert's message has the ID ALERT_ID.KIND. A link that is sent again adds -2, -3 and so on.
    Column("id", Text, primary_key=True),
    # Set for an alert's message, which is rendered at send time and erased with the alert.
    Column("alert_number", Integer, ForeignKey("alerts.number", ondelete="CASCADE"), index=True),
    # Set for any other message until it is sent: its address, and its template variables as JSON.
    Column("recipient", Text),
    Column("facts", Text),
    Column("kind", Text, nullable=False),
    # queued, sent, failed (set aside), or dropped (no longer wanted).
    Column("state", Text, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempted_at", Double, index=True),
    Column("error", Text),
    Index("outbox_in_order", "state", "kind", "alert_number"),
)

# Assistants that registered themselves. Those that are named by a metadata document's URL have no row.
clients = Table(
    "clients",
    metadata,
    Column("id", Text, primary_key=True),
    # A `Client` as JSON.
    Column("record", Text, nullable=False),
    # One that no shopper has agreed to may be removed to make room.
    Column("is_used", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("clients_in_order", "is_used", "created_at"),
)

# At most one for each sign-in that is under way.
emailed_codes = Table(
    "emailed_codes",
    metadata,
    Column("visit_id", Text, primary_key=True),
    Column("email", Text, nullable=False),
    # Keyed, since a short code could be found from a plain hash. Null once the code has been entered.
    Column("code_hash", Text),
    Column("tries_left", Integer, nullable=False),
    # The row of `signin_counts` that stands for this code in its address's limit.
    Column("count_id", Text, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    # These tell a form that is sent twice: the one that asked for the code, the last wrong code, and "allow"
    # or "deny". Once there is a decision, `email` is blank.
    Column("form_id", Text),
    Column("wrong_hash", Text),
    Column("decision", Text),
)

# What a shopper allowed one assistant. Its tokens work only while this row exists.
grants = Table(
    "grants",
    metadata,
    Column("id", Text, primary_key=True),
    Column("shopper_id", Text, ForeignKey("shoppers.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("email", Text, nullable=False),
    # The `Authorization` that the shopper agreed to, as JSON.
    Column("terms", Text, nullable=False),
    Column("code_hash", Text, nullable=False, unique=True),
    # Set once the code is exchanged. Every refresh token of a grant begins with the same family secret.
    Column("family_hash", Text, unique=True),
    Column("refresh_hash", Text),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    # The hashes of the refresh tokens that were lately replaced, each with its time, as JSON.
    Column("replaced", Text),
)

# The newest signs access tokens. A key is made from its seed and alerts.secret_key together.
signing_keys = Table(
    "signing_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seed", Text, nullable=False),
    # Null for the newest. An older one verifies tokens until then.
    Column("expires_at", Double),
)

# A row for each code or registration, and each limit that it counts towards.
signin_counts = Table(
    "signin_counts",
    metadata,
    Column("id", Text, primary_key=True),
    # A keyed hash of what is limited, such as an address.
    Column("counter", Text, nullable=False, index=True),
    Column("expires_at", Double, nullable=False, index=True),
)
