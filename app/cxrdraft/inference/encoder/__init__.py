"""The encoder, which puts patches and sentences in the space that a bank is tied to."""
