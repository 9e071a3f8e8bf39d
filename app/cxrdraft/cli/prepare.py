"""`cxrdraft prepare`."""

from cxrdraft.cli.options import Model


def command(model: Model = None) -> None:
    """Convert a model that you trained, so that it can be served without torch."""
    from cxrdraft.lab.prepare import prepare

    prepare(model)
