"""What the application owns, as a route asks for it: `def route(store: StoreDep)`."""

from typing import Annotated

from fastapi import Depends, Request

from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.settings import Settings
from cxrdraft.store.drafts import Store

# These are coroutines because FastAPI would hand a plain function to a thread.


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


StoreDep = Annotated[Store, Depends(_store)]
EngineDep = Annotated[Engine, Depends(_engine)]
SettingsDep = Annotated[Settings, Depends(_settings)]
