"""The tables. A `body` is one domain object as JSON; other columns are there to be searched by."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text, false

metadata = MetaData()


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


# One row: a random name for this store, which its task queues and workflow ids carry.
installation = Table("installation", metadata, Column("row", Integer, primary_key=True), _text("name"))
workspaces = Table(
    "workspaces",
    metadata,
    _key("name"),
    # Rises with every change to documents or companies: caches are keyed on it.
    Column("version", BigInteger, nullable=False),
    _text("policy"),
)
keys = Table("keys", metadata, _key("digest"), _text("workspace"), _text("id"), _text("body"))
sessions = Table("sessions", metadata, _key("digest"), _text("key"), Column("expires_at", Float, nullable=False))
companies = Table(
    "companies", metadata, _key("workspace"), _key("id"), Column("version", BigInteger, nullable=False), _text("body")
)
company_lists = Table("company_lists", metadata, _key("workspace"), _key("name"), _text("body"))
stored_queries = Table("stored_queries", metadata, _key("workspace"), _key("name"), _text("body"))
documents = Table(
    "documents",
    metadata,
    _key("id"),
    _text("workspace"),
    Column("version", BigInteger, nullable=False),
    Column("pages_read", Integer),
    Column("pages", Integer),
    _text("upload"),
    _text("body"),
    Index("documents_by_version", "workspace", "version"),
)

# A reading is one edition of a document, "<document id>.<edition>".
readings = Table(
    "readings",
    metadata,
    _key("reading"),
    _text("document_id"),
    Column("facts", Integer, nullable=False),
    _text("summary"),
    Index("readings_by_document", "document_id"),
)
datasets = Table(
    "datasets",
    metadata,
    _key("reading"),
    Column("number", Integer, primary_key=True),
    _text("body"),
    Column("data", LargeBinary, nullable=False),
)
vectors = Table("vectors", metadata, _key("reading"), Column("data", LargeBinary, nullable=False))
facts = Table(
    "facts",
    metadata,
    _key("reading"),
    Column("number", Integer, primary_key=True),
    Column("passage", Integer, nullable=False),
    Column("line", BigInteger, nullable=False),
    Column("metric", Text),
    _text("body"),
    Column("statement", Text),
    Column("closes", Integer),
    Column("months", Integer),
    Index("facts_by_statement", "reading", "statement"),
    Index("facts_by_passage", "reading", "passage"),
    Index("facts_by_line", "reading", "line"),
    Index("facts_by_metric", "reading", "metric"),
)
# What a measure came to for each company, for screens to compare. It holds only while its `sources` are the company's.
figures = Table(
    "figures",
    metadata,
    _key("workspace"),
    _key("measure"),
    _key("period"),
    _key("company"),
    _text("sources"),
    Column("amount", Text),  # A decimal, which SQLite could only round.
    Column("unit", Text),
    Column("text", Text),
    Column("reason", Text),
    Column("detail", Text),
)
passages = Table(
    "passages",
    metadata,
    _key("reading"),
    Column("number", Integer, primary_key=True),
    _text("body"),
)
scans = Table(
    "scans",
    metadata,
    _key("document_id"),
    Column("edition", Integer, primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("data", LargeBinary),
)

questions = Table(
    "questions",
    metadata,
    _key("id"),
    _text("workspace"),
    _text("asker"),
    _text("conversation"),
    Column("accepted_at", Float, nullable=False),
    _text("status"),
    Column("route", Text),
    Column("milliseconds", Float),
    _text("request"),
    Column("answer", Text),
    Column("memory", Text),
    Index("questions_by_conversation", "workspace", "asker", "conversation", "accepted_at"),
    Index("questions_by_status", "workspace", "status"),
    Index("questions_by_time", "workspace", "accepted_at"),
)
messages = Table(
    "messages",
    metadata,
    _key("question_id"),
    _key("id"),
    _text("type"),
    _text("body"),
    Index("messages_by_type", "type"),
)
feedback = Table("feedback", metadata, _key("question_id"), _key("caller"), _text("workspace"), _text("body"))

cursors = Table("cursors", metadata, _key("workspace"), _key("account"), _text("cursor"), _text("token"))
inbox = Table(
    "inbox",
    metadata,
    _key("id"),
    _text("workspace"),
    _text("account"),
    _text("customer"),
    _text("language"),
    Column("wants_person", Boolean, nullable=False),
    Column("received_at", Float, nullable=False),
    Column("sent", Integer, nullable=False),
    Column("done", Boolean, nullable=False),
    Column("refused", Boolean, nullable=False, server_default=false()),
    Index("inbox_by_account", "workspace", "account", "done"),
)
