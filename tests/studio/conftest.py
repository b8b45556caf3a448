import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def web_server():
    """Gives `answer` as JSON with `status`, unless it is `stalled`, and keeps each request in `heard`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.heard.append((dict(self.headers), body))
            if server.stalled:
                ending.wait()
                return
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    ending = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.answer, server.stalled = [], 200, {}, False
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        ending.set()
        server.shutdown()
