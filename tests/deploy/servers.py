"""The HTTPS servers around the emulator: the stack's domain, and everybody else."""

import http.client
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EMULATOR_PORT = 4566
OUTSIDE = "https://localhost:8443"


def make_certificate(folder):
    """Writes an authority's ca.pem, and with it signs one for localhost."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    for arguments in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ]:
        subprocess.run(f"{new} {arguments}".split(), cwd=folder, check=True, capture_output=True)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, headers, answer = self.server.answer(self.command, self.path, self.headers, body)
        self.send_response_only(status)
        for name, value in headers.items():
            if name not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("content-length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST = do_PUT = do_DELETE = serve


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port, folder):
        super().__init__(("127.0.0.1", port), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "server.pem", folder / "server.key")
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A caller that hangs up is no fault."""


def ask_emulator(host, method, path, headers=(), body=b""):
    connection = http.client.HTTPConnection("127.0.0.1", EMULATOR_PORT)
    connection.request(method, path, body, dict(headers) | {"host": host})
    response = connection.getresponse()
    answer = response.status, {name.lower(): value for name, value in response.getheaders()}, response.read()
    connection.close()
    return answer


class Front(Server):
    """https://localhost, which passes each request on to the emulator's CloudFront."""

    def __init__(self, folder):
        self.distribution = None
        # While this is a dict, every GET is kept in it, whoever asked.
        self.cache = None
        super().__init__(443, folder)

    def answer(self, method, path, headers, body):
        cache = self.cache if method == "GET" and path != "/api/time" else None
        if cache and path in cache:
            return cache[path]
        headers = {name.lower(): value for name, value in headers.items()} | {"x-forwarded-proto": "https"}
        status, headers, body = ask_emulator(self.distribution, method, path, headers, body)
        if cache is not None:
            cache[path] = status, headers | {"x-cache": "Hit from cloudfront"}, body
        return status, headers, body


class Outside(Server):
    """The shop's webhook, and any document of a login, a relay or Stripe that a test puts here."""

    def __init__(self, folder):
        self.documents, self.events = {}, []
        super().__init__(8443, folder)

    def answer(self, method, path, _headers, body):
        if (method, path) == ("POST", "/events"):
            self.events.append(json.loads(body))
            return 200, {}, b""
        document = self.documents.get(path.split("?")[0])
        return 404 if document is None else 200, {"content-type": "application/json"}, json.dumps(document).encode()
