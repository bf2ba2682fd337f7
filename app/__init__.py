"""The web UI: server-rendered pages, with a script only for the player."""

from collections.abc import Callable
from pathlib import Path

from flask import Flask

from app import display, errors, guards, player, results, video_list
from app.preview_cache import PreviewCache
from app.services import Services
from catalog.archive import Archive
from catalog.search import Matcher, Search

TEMPLATES = Path(__file__).parent.parent / "templates"


def create_app(archive: Archive, load_matcher: Callable[[], Matcher]) -> Flask:
    app = Flask(__name__, template_folder=TEMPLATES)
    previews = PreviewCache(archive.folder / "previews")
    app.extensions["floodreel"] = Services(archive, Search(archive, load_matcher), previews)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    for module in (guards, errors, display, results, player, video_list):
        app.register_blueprint(module.blueprint)
    return app
