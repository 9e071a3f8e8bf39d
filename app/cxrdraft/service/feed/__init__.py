"""The hospital's feed of orders, patients' changes and its own reports."""
