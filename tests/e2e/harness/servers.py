# SPDX-License-Identifier: MIT
"""Mail and web servers on loopback, which keep what they are sent."""

import asyncio
import contextlib
import email
import email.policy
import http.server
import importlib
import json
import logging
import shutil
import socket
import ssl
import subprocess
import threading
import warnings
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

from . import product

try:
    smtp = importlib.import_module("aiosmtpd.smtp")  # which lint does not need
    HAS_AIOSMTPD = True
except ImportError:
    HAS_AIOSMTPD = False

LOOPBACK = "127.0.0.1"
USER = "nightly"
PASSWORD = "s3cr3t of: the@mail"
TOKEN = "T0KEN-of-the-hook"
HAS_CURL = "define HAVE_CURL 1" in (product.BUILD_DIR / "config.h").read_text()


def why_no_alerts() -> Optional[str]:
    if not HAS_CURL:
        return "algprof was built without libcurl"
    if not HAS_AIOSMTPD:
        return "Python's aiosmtpd is not installed"
    return None if shutil.which("openssl") else "openssl is not on the PATH"


def certified(path: Path, subject: str = f"IP:{LOOPBACK}") -> ssl.SSLContext:
    """For a server. Writes its certificate, which is its own authority."""
    key = path.with_suffix(".key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", "/CN=test",
                    "-addext", f"subjectAltName={subject}", "-keyout", str(key), "-out", str(path)],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    return context


class Mail:
    def __init__(self, envelope: Any, is_encrypted: bool) -> None:
        self.sender: str = envelope.mail_from
        self.recipients: List[str] = envelope.rcpt_tos
        self.is_encrypted = is_encrypted
        self.raw: bytes = envelope.content
        self.message: Any = email.message_from_bytes(self.raw, policy=email.policy.default)
        self.text: str = self.message.get_body().get_content().replace("\r\n", "\n")


class MailServer:
    """It has no mailbox for gone@. It would take a password in the clear, and tell of it."""

    def __init__(self) -> None:
        self.address = ""
        self.mails: List[Mail] = []
        self.logins: List[List[str]] = []

    def authenticate(self, server: Any, session: Any, envelope: Any, way: str, data: Any) -> Any:
        self.logins.append([data.login.decode(), data.password.decode()])
        return smtp.AuthResult(success=self.logins[-1] == [USER, PASSWORD], handled=False)

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, address: str,
                          options: Any) -> str:
        if address.startswith("gone@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.mails.append(Mail(envelope, server.transport.get_extra_info("ssl_object") is not None))
        return "250 OK"


@contextlib.contextmanager
def mail_server(starttls: Optional[ssl.SSLContext] = None,
                implicit: Optional[ssl.SSLContext] = None) -> Iterator[MailServer]:
    logging.getLogger("mail.log").disabled = True
    warnings.filterwarnings("ignore", module="aiosmtpd")
    box = MailServer()
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)  # some handshakes are meant to fail
    server = loop.run_until_complete(loop.create_server(
        lambda: smtp.SMTP(box, hostname="test", tls_context=starttls, auth_require_tls=False,
                          authenticator=box.authenticate, loop=loop), LOOPBACK, 0, ssl=implicit))
    box.address = f"{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield box
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        for task in asyncio.all_tasks(loop):
            task.cancel()
        loop.run_until_complete(asyncio.sleep(0))
        loop.close()


class WebServer(http.server.HTTPServer):
    """Answers with `status` and `headers`, and with the path, which is a secret."""

    def __init__(self, tls: Optional[ssl.SSLContext]) -> None:
        super().__init__((LOOPBACK, 0), WebHandler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self.server_port}/hooks/{TOKEN}"
        self.status = 200
        self.headers: Dict[str, str] = {}
        self.requests: List[List[str]] = []
        self.bodies: List[Any] = []
        self.sizes: List[int] = []


class WebHandler(http.server.BaseHTTPRequestHandler):
    server: WebServer

    def do_POST(self) -> None:
        self.server.requests.append([self.command, self.path, self.headers["Content-Type"]])
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.sizes.append(len(body))
        self.server.bodies.append(json.loads(body.decode() or "null"))
        self.send_response(self.server.status)
        for name, value in {"Content-Length": str(len(self.path)), **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(self.path.encode())

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def web_server(tls: Optional[ssl.SSLContext] = None) -> Iterator[WebServer]:
    with WebServer(tls) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@contextlib.contextmanager
def dead_port(listens: bool) -> Iterator[str]:
    """HOST:PORT of a socket of ours that never answers, or that refuses."""
    with socket.socket() as dead:
        dead.bind((LOOPBACK, 0))
        if listens:
            dead.listen()
        yield f"{LOOPBACK}:{dead.getsockname()[1]}"
