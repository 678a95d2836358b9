"""A web server on loopback that stands in for an alert service and a heartbeat's."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cret-topic"


class Mailbox(ThreadingHTTPServer):
    """It answers with `status`, and not at all while `answering` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.alerts = []
        self.beats = []
        self.status = 200
        self.answering = threading.Event()
        self.alert_url = f"json://127.0.0.1:{self.server_port}/{SECRET}"
        self.heartbeat_url = f"http://127.0.0.1:{self.server_port}/{SECRET}"
        self.settings = {"alert_urls": [self.alert_url], "heartbeat_url": self.heartbeat_url}
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A sender that has given up is no error."""

    @property
    def titles(self):
        return [alert["title"].partition(": ")[2] for alert in self.alerts]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.beats.append(self.path)
        self._answer()

    def do_POST(self):
        self.server.alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._answer()

    def _answer(self):
        self.server.answering.wait()
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


def soon(condition, within_s=30):
    """Wait in real time for another thread or process, and return the seconds that it took."""
    began_s = time.monotonic()
    while not condition():
        assert time.monotonic() - began_s < within_s
        time.sleep(0.01)
    return time.monotonic() - began_s
