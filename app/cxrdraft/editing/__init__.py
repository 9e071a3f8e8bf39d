"""A reader's changes. Their words are the report, and the findings list is our reading of them."""
