"""Keeps other machines and other web sites away from the archive."""

import ipaddress
import re

from flask import Blueprint, Response, request

blueprint = Blueprint("guards", __name__)

HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Names are never looked up: whoever owns one can point it at this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@blueprint.before_app_request
def refuse_other_hosts() -> Response | None:
    host = HOST_HEADER.fullmatch(request.headers.get("Host", ""))
    if host and is_loopback(host["ipv6"] or host["name"]):
        return None
    refusal = "Floodreel answers only at localhost or a loopback address.\n"
    return Response(refusal, 400, mimetype="text/plain")


@blueprint.after_app_request
def add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
