"""`allot web` on any Shell, and requests to it."""

import http.client
import json
import select
from typing import Any, NamedTuple

from ..waiting import PATIENCE_S, wait_for


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Web:
    """Runs on a free port, unless the options name one. `more` is for Shell.popen(), as in `user=ALICE`.

    `url` ends in "/", and `link` has the secret too. With a --secret-file, both outlast stop() and start().
    """

    def __init__(self, shell, *options, **more):
        self.shell = shell
        self.options = options
        self.more = more
        self.port = 0
        self.start()

    def start(self):
        command = ["allot", "web", "--json", f"--port={self.port}", *self.options]
        self.process = self.shell.popen(*command, **self.more)
        assert select.select([self.process.stdout], [], [], PATIENCE_S)[0], "allot web printed no link"
        line = self.process.stdout.readline()
        assert line, f"allot web exited: {self.process.stderr.read()}"
        said = json.loads(line)
        self.link, self.url, self.port, self.secret = (said[key] for key in ("link", "url", "port", "secret"))
        return self

    def stop(self):
        if self.process.returncode is not None:
            return
        self.process.terminate()
        errors = self.process.communicate(timeout=PATIENCE_S)[1]
        assert self.process.returncode == 0, f"allot web gave status {self.process.returncode}: {errors}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def request(self, path, method="GET", headers=None, body=None):
        """`path` is as in "api/site". The secret is sent too, unless Authorization is given as None."""
        wanted = {"Authorization": self.secret and f"Bearer {self.secret}"} | (headers or {})
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            connection.request(method, f"/{path}", body, {k: v for k, v in wanted.items() if v is not None})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, method="GET"):
        """The JSON of an answer that must be good."""
        reply = self.request(path, method)
        assert reply.status == 200, f"{path} gave {reply.status}: {reply.body!r}"
        return reply.json()

    def wait_for(self, path, condition):
        """The first good answer that meets the condition. The server keeps each for a moment."""
        replies = []

        def is_met():
            replies[:] = [self.request(path)]
            return replies[0].status == 200 and condition(replies[0].json())

        wait_for(is_met, lambda: f"another answer to {path} than {replies[0].body!r}")
        return replies[0].json()
