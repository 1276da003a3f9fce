"""The real HTTP path, against a server on loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from genesieve.errors import InputError
from genesieve.runs.downloads import ATTEMPTS, LONGEST_PAUSE_SECONDS, download

BODY = b"gene\tlevel\n" * 1000
SHA256 = hashlib.sha256(BODY).hexdigest()
WHOLE, CUT_SHORT, ALTERED = (200, BODY), (200, BODY[:100]), (200, BODY.upper())


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.answers[
            min(len(self.server.requests), len(self.server.answers)) - 1
        ]
        self.send_response(status)
        self.send_header("Content-Length", str(len(BODY) if body else 0))
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.requests, server.retry_after = [], "0"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(server, folder, **options):
    url = f"{server.url}/origin.tsv"
    download("set/a.tsv", folder / "a.tsv", url=url, sha256=SHA256, pause=0, **options)


@pytest.mark.parametrize("answers", [[WHOLE], [(503, b""), WHOLE], [CUT_SHORT, ALTERED, WHOLE]])
def test_passing_faults_are_retried(server, tmp_path, answers):
    server.answers = answers
    fetch(server, tmp_path)
    assert (tmp_path / "a.tsv").read_bytes() == BODY
    assert len(server.requests) == len(answers)


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ((404, b""), "404", 1),
        (CUT_SHORT, "IncompleteRead", ATTEMPTS),
        (ALTERED, "SHA256", ATTEMPTS),
    ],
)
def test_a_failure_says_what_to_do_and_leaves_nothing(server, tmp_path, answer, cause, requests):
    server.answers = [answer]
    with pytest.raises(InputError, match=f"(?s)set/a.tsv.*{cause}.*by hand.*mirror=FOLDER"):
        fetch(server, tmp_path)
    assert len(server.requests) == requests
    assert not list(tmp_path.iterdir())


def test_a_mirror_url_replaces_the_origin(server, tmp_path):
    server.answers = [WHOLE]
    fetch(server, tmp_path, mirror=f"{server.url}/mirror/")
    assert server.requests == ["/mirror/set/a.tsv"]


def test_a_mirror_folder_is_checked_too(server, tmp_path):
    copy = tmp_path / "mirror" / "set" / "a.tsv"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(BODY.upper())
    with pytest.raises(InputError, match="SHA256"):
        fetch(server, tmp_path, mirror=str(tmp_path / "mirror"))
    copy.write_bytes(BODY)
    fetch(server, tmp_path, mirror=str(tmp_path / "mirror"))
    assert (tmp_path / "a.tsv").read_bytes() == BODY
    assert not server.requests


def test_a_file_url_is_a_folder(server, tmp_path):
    copy = tmp_path / "my mirror" / "set" / "a.tsv"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(BODY)
    fetch(server, tmp_path, mirror=copy.parents[1].as_uri())
    assert (tmp_path / "a.tsv").read_bytes() == BODY


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_colleagues_may_read_what_the_umask_allows(server, tmp_path, umask, mode):
    server.answers = [WHOLE]
    before = os.umask(umask)
    try:
        fetch(server, tmp_path)
    finally:
        assert os.umask(before) == umask
    assert (tmp_path / "a.tsv").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [("45", 45), ("Fri, 01 Jan 2100 00:00:00 GMT", LONGEST_PAUSE_SECONDS), ("soon", 0)],
)
def test_a_rate_limit_is_waited_out(server, tmp_path, monkeypatch, asked, seconds):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    server.answers, server.retry_after = [(429, b""), WHOLE], asked
    fetch(server, tmp_path)
    assert pauses == [seconds]
