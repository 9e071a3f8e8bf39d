"""A hospital's own data: the import of its archive, and its pilot."""
