"""The checks of a film: what it shows, how it lies, and what it hides."""
