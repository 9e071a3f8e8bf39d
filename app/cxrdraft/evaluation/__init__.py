"""Scoring drafts against a corpus. Only `systems` and `neighbours` need a model."""
