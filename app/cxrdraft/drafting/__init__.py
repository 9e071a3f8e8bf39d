"""The findings list, and a reader's lines if there are any → the lines of a report."""
