"""A real webhook on loopback."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cr3t-t0ken"


class Receiver(ThreadingHTTPServer):
    """Refuses connections until it is started. `answer` maps a request's JSON to a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"json://user:{SECRET}@127.0.0.1:{self.server_port}/{SECRET}"
        self.answer = lambda request: 200
        self.received = []
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def start(self):
        self.server_activate()
        self.thread.start()
        return self

    def __exit__(self, *error):
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()

    @property
    def titles(self):
        return [request["title"] for request in self.received]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.answer(request)
        if status == 200:
            self.server.received.append(request)
        with suppress(socket.error):  # the sender has stopped waiting
            self.send_response(status)
            self.end_headers()

    def log_message(self, *message):
        pass
