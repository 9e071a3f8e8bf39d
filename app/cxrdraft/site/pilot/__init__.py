"""Judging drafts by a hospital's own signed reports, and a model by its own patients."""
