"""Sending reports to the PACS, the webhook and an MLLP listener, until each has taken them."""
