"""Logs and metrics, which hold no patient data."""
