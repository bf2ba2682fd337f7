"""`floodreel serve`"""

import logging
import os
import socket
from pathlib import Path

import click
import waitress

from app import create_app
from app.guards import is_loopback
from catalog.archive import Archive
from commands.options import archive_option, encoder_option
from commands.search import matcher_loader

THREADS = 16


def _loopback_only(_context: click.Context, _option: click.Parameter, host: str) -> str:
    if not is_loopback(host):
        raise click.BadParameter(
            f"{host} is not a loopback address. Floodreel has no accounts yet, so anyone who could "
            "reach it could watch the whole archive. From elsewhere, use an SSH tunnel."
        )
    return host


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    callback=_loopback_only,
    help="A loopback address.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free one.",
)
@archive_option
@encoder_option
def serve(host: str, port: int, archive_folder: Path, encoder_folder: Path | None) -> None:
    """Search and play the archive in a browser."""
    with Archive.open(archive_folder) as archive, _listen(host, port) as listener:
        app = create_app(archive, matcher_loader(encoder_folder))
        server = waitress.create_server(app, sockets=[listener], threads=THREADS)
        # A page of thumbnails always queues briefly.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        name = f"[{host}]" if ":" in host else host
        url = f"http://{name}:{listener.getsockname()[1]}/"
        click.echo(f"Floodreel is at {url} (Ctrl+C stops it)", err=True)
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno else error
        raise click.ClickException(
            f"cannot listen on port {port} of {host}: {cause}. "
            "Name another with --port, or let --port 0 pick a free one"
        ) from error
