"""Every way of not getting the encoder ends in one sentence. No test here leaves the machine."""

import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from detectors.encoder import EncoderUnavailableError, prepare

PREPARE = """
import sys
from detectors.encoder import EncoderUnavailableError, prepare
from detectors.model_files import hub
hub._HUB_PATIENCE_SECONDS = 1
try:
    prepare(None)
except EncoderUnavailableError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOODREEL_CACHE", str(tmp_path / "cache"))


def complaint(tmp_path, **settings):
    """In a new process, because the hub's client reads its settings when it is imported."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HF_", "HUGGINGFACE_")) and not name.lower().endswith("_proxy")
    }
    environment = inherited | {"HF_HOME": str(tmp_path / "hub")} | settings
    output = subprocess.check_output(
        [sys.executable, "-c", PREPARE], env=environment, text=True, timeout=20
    )
    (sentence,) = output.splitlines()
    return sentence


def test_offline_mode_is_named(tmp_path):
    assert "HF_HUB_OFFLINE is set: unset it" in complaint(tmp_path, HF_HUB_OFFLINE="1")


@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_a_hub_out_of_reach_fails_in_seconds(tmp_path, listening):
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        if listening:
            hub.listen()
        sentence = complaint(tmp_path, HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}")
    assert "check the network" in sentence


def test_a_hub_that_is_down_is_not_retried(tmp_path):
    requests = []

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Down) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        sentence = complaint(tmp_path, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}")
        hub.shutdown()
    assert "503" in sentence
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        (["model.safetensors"], "has no readable tokenizer.model"),
        (["tokenizer.model"], "has no readable model.safetensors"),
        (["model.safetensors", "tokenizer.model"], "model.safetensors .* another model"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, present, expected):
    for name in present:
        (tmp_path / name).write_bytes(b"something else")
    with pytest.raises(EncoderUnavailableError, match=expected):
        prepare(tmp_path)


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert "set FLOODREEL_CACHE" in complaint(tmp_path, HF_HUB_OFFLINE="1")
