"""`cxrdraft serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    host: Annotated[
        str | None, Option(help="Address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, Option(help="Port to listen on; 0 takes a free one.", show_default="8000")
    ] = None,
    model: Annotated[Path | None, Option(help="A model folder, or `fast`.")] = None,
    index: Annotated[Path | None, Option(help="A bank from `cxrdraft index build`.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu or cuda.", show_default="auto")] = None,
    allow_no_auth: Annotated[
        bool, Option("--allow-no-auth", help="Accept other machines even without API keys.")
    ] = False,
) -> None:
    """Start the service and the radiologist's page.

    These options, and many more, can be set as CXRDRAFT_* variables: see docs/operations.md.
    """
    from cxrdraft.service.http.listener import bind
    from cxrdraft.service.monitoring.logs import log_as_json
    from cxrdraft.service.settings import Settings

    settings = Settings.load(
        host=host,
        port=port,
        model=model,
        index=index,
        device=device,
        allow_no_auth=allow_no_auth or None,
    )
    with bind(settings) as listener:
        log_as_json(settings.log_level)
        from cxrdraft.service.app import create_app
        from cxrdraft.service.server import Server

        Server(create_app(settings)).run([listener])
