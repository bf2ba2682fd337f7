"""Reads the JSON object that a request to the API carries."""

import json
from typing import Any

from flask import abort, request

from catalog.names import NOT_TEXT

LARGEST = 1 << 20


def json_object(*allowed: str) -> dict[str, Any]:
    """Answers 400 to anything but an object with only the allowed keys."""
    if not request.is_json:
        abort(415, "send a JSON object, with `Content-Type: application/json`")
    if len(request.get_data()) > LARGEST:
        abort(413, f"a JSON body may have {LARGEST:,} bytes")
    try:
        body = json.loads(request.get_data())
    except (ValueError, RecursionError):
        abort(400, "the body is not valid JSON")
    if not isinstance(body, dict):
        abort(400, "the body must be a JSON object")
    if not body.keys() <= set(allowed):
        abort(400, f"the only keys here are {', '.join(allowed)}")
    return body


def text_in(body: dict[str, Any], key: str) -> str:
    text = body.get(key)
    if not isinstance(text, str) or NOT_TEXT.search(text):
        abort(400, f"`{key}` must be text")
    return text
