"""The schema as the newest migration leaves it. Times are seconds since the epoch."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()

# One row for each study that was pushed or pulled. Whoever changes a study locks this row first.
studies = Table(
    "studies",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("touched", Double, nullable=False),
    Column("sent_id", Text),  # the newest draft that was queued for delivery
    Column("refusal_code", Text),
    Column("refusal_detail", Text),
    Column("withdrawn", Text),  # the SOP Instance UIDs that rejection notes named, space-separated
    Column("replaced", Text),  # JSON: the new UID of each film that came again under another
)

# What came of each pushed study: a draft, or a refusal. `accession` is in its comparable form.
outcomes = Table(
    "outcomes",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("accession", Text, index=True),
    Column("seen", Double, nullable=False, index=True),
    Column("silent", Boolean, nullable=False),
    Column("identity", Text, nullable=False),
    Column("report_id", Text),
    Column("refusal", Text),
)

# A hospital's own signed report, once under each UID or accession that may be its study's.
returned_reports = Table(
    "returned_reports",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Text, primary_key=True, index=True),
    Column("received", Double, nullable=False),
    Column("report", Text, nullable=False),
)

# The chest studies that have such a report. They outlive their drafts, to be priors.
reported_elsewhere = Table(
    "reported_elsewhere",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("accession", Text, index=True),
    Column("patient_id", Text, nullable=False, index=True),
    Column("filmed", Text, nullable=False),  # the identity in its films
)

# The orders and ADT messages that were taken, so that a repeat changes nothing.
messages = Table(
    "messages",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("received", Double, nullable=False, index=True),
)

# What one message said of an order, once under each number that may be its study's.
orders = Table(
    "orders",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Text, primary_key=True, index=True),
    Column("received", Double, nullable=False, index=True),
    Column("content", Text, nullable=False),
)

# What ADT messages said of a patient's number. `survivor` is the number itself, unless merged.
patients = Table(
    "patients",
    metadata,
    Column("number", Text, primary_key=True),
    Column("issuer", Text, primary_key=True),
    Column("survivor", Text, nullable=False, index=True),
    Column("listed_as", Text, nullable=False),  # the survivor, as the worklist has it
    Column("received", Double, nullable=False, index=True),
    Column("content", Text, nullable=False),
)

images = Table(
    "images",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("sop_uid", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# The SRs in which a vendor's detector gave its results.
detections = Table(
    "detections",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("sop_uid", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

drafts = Table(
    "drafts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("study_uid", Text, index=True),  # null for an upload
    Column("accession", Text, index=True),
    Column("is_current", Boolean, nullable=False),
    Column("urgent", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("touched", Double, nullable=False),
    Column("predecessor", Text),
    Column("edited", Double),
    Column("report", Text, nullable=False),
    Column("identity", Text),
    Column("edit", Text),  # with `edited`, as release 0.1 left it; now the draft's version 1
    Column("prior", Text),  # the earlier study that it was read with
    Column("options", Text),  # what a study's draft was asked for with
    Column("void", Text),  # why it no longer counts: see voiding.py
    Column("late_findings", Text),  # a JSON list of what a detector reported after the signature
    Column("signed", Boolean, nullable=False, server_default=false()),  # any of its versions
    Column("practice", Boolean, nullable=False, server_default=false()),
    Column("length", Text, nullable=False, server_default="full"),
    Column("sensitivity", Text, nullable=False, server_default="normal"),
    Index("ix_drafts_created", "created", "id"),
    Index("ix_drafts_expiry", "signed", "touched"),
)

# Work still to do: drafting a study (`subject` is its UID) or delivering a report (its id).
jobs = Table(
    "jobs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("version", Integer, primary_key=True, server_default="0"),  # 0 is the model's draft
    Column("token", Text, nullable=False),
    Column("urgent", Boolean, nullable=False),
    Column("due", Double, nullable=False),
    Column("scheduled", Double),  # when `due` was set
    Column("attempts", Integer, nullable=False),
    Column("parked", Boolean, nullable=False, server_default=false()),
    Column("error", Text),
    Column("study_uid", Text, index=True),  # of a delivery
    Column("place", Integer, nullable=False, server_default="0"),  # among its study's deliveries
    Column("claimed", Boolean, nullable=False, server_default=false()),  # until `due`
    Index("ix_jobs_due", "kind", "due"),
)

# What readers saved, from number 1: a draft is its own version 0. `id` is the order of saving.
versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("report_id", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("study_uid", Text, index=True),
    Column("created", Double, nullable=False),
    Column("signed", Boolean, nullable=False),
    Column("request", Text),  # a digest of the save, by which its retry is known
    Column("predecessor", Text),
    Column("format", Integer, nullable=False),
    Column("report", Text, nullable=False),
    Index("ix_versions_number", "report_id", "number", unique=True),
)

reviews = Table(
    "reviews",
    metadata,
    Column("report_id", Text, primary_key=True),
    Column("saved", Double, nullable=False),
    Column("summary", Text, nullable=False),
    Column("pair", Text, nullable=False),
)

# Sorted by code point, so that the start of a text is a range of its index.
_BYTEWISE = Text().with_variant(Text(collation="C"), "postgresql")

worklist = Table(
    "worklist",
    metadata,
    Column("study_uid", Text, primary_key=True),
    Column("report_id", Text, index=True),  # null for a study that has no current draft
    Column("state", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("created", Double, nullable=False),
    Column("name", _BYTEWISE, index=True),
    Column("patient_id", _BYTEWISE, index=True),
    Column("accession", _BYTEWISE, index=True),
    Column("identity", Text),  # after any merge and correction
    Column("filmed", Text),  # the identity in the films
    Column("number", Text, index=True),  # the accession, as an order finds it
    Index("ix_worklist_order", "priority", "created", "study_uid"),
    Index("ix_worklist_state", "state", "priority", "created", "study_uid"),
)

# Each word of a patient's name, in each script.
name_words = Table(
    "name_words",
    metadata,
    Column("word", _BYTEWISE, primary_key=True),
    Column("study_uid", Text, primary_key=True, index=True),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("actor", Text, nullable=False, index=True),
    Column("subject", Text),
    Column("action", Text, nullable=False),
    Column("report_id", Text, nullable=False, index=True),
    Column("version", Integer, nullable=False),
    Column("study_uid", Text, index=True),
    Column("detail", Text),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("expires", Double, nullable=False),
    Column("actor", Text, nullable=False),
)
