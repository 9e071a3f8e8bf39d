"""The loop with a PACS: studies come in, and are drafted with their priors."""

from cxrdraft.service.pacs.link import Pacs, PacsDep
from cxrdraft.service.pacs.routes import refuse_if_silent, router
from cxrdraft.service.pacs.settings import PacsSettings

__all__ = ["Pacs", "PacsDep", "PacsSettings", "refuse_if_silent", "router"]
