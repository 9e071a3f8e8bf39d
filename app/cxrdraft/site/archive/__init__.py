"""A hospital's reports and films, joined into a corpus that names nobody."""
