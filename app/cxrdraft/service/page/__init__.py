"""The radiologist's page: `public` serves its files, `router` what it asks for behind the key.

The page edits and signs through the routes of the API. Those under /page/ give it pictures and
evidence; they change with the page, and are no part of the stable API.
"""

from fastapi import APIRouter

from cxrdraft.service.page import catalogue, evidence, films, offers, opening
from cxrdraft.service.page.assets import public

router = APIRouter(prefix="/page", include_in_schema=False)
for _part in (opening, catalogue, films, evidence, offers):
    router.include_router(_part.router)

__all__ = ["public", "router"]
