"""The drafter for many callers at once: admission, the cache and batches."""
