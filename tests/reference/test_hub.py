"""weft and huggingface_hub share a cache, over TLS on loopback and with the real hub."""

import ctypes
import hashlib
import json
import os
import random
import socket
import ssl
import subprocess
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor, wait
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import huggingface_hub
from huggingface_hub.utils import WeakFileLock, disable_progress_bars

COMMIT = "c0ffee" + "0" * 34
FILES = {"config.json": b"{}", "tokenizer.json": b'{"a": 1}', "model.safetensors": random.Random(1).randbytes(300_000)}
DENIED, NOT_FOUND, IO = 7, 3, 6


class Error(ctypes.Structure):
    _fields_ = (("code", ctypes.c_int), ("message", ctypes.c_char * 1020))


class Options(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("progress", ctypes.c_void_p * 2), ("tokenizer_only", ctypes.c_bool))


class HubError(Exception):
    pass


LIBRARY = ctypes.CDLL(str(Path(os.environ["WEFT_BUILD_DIR"], "lib/libweft-llm.so")))
LIBRARY.weft_hub_resolve.restype = ctypes.c_char_p
disable_progress_bars()


def resolve(model="hf:owner/model", tokenizer_only=False):
    options, error = Options(ctypes.sizeof(Options), tokenizer_only=tokenizer_only), Error()
    path = LIBRARY.weft_hub_resolve(model.encode(), ctypes.byref(options), ctypes.byref(error))
    if path is None:
        raise HubError(error.code, error.message.decode())
    return Path(path.decode())


def entry(name):
    content = FILES[name]
    oid = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
    return {"type": "file", "path": name, "size": len(content), "oid": oid} | ({"lfs": lfs} if "model" in name else {})


def etag(name):
    return entry(name).get("lfs", entry(name))["oid"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        secure = isinstance(self.connection, ssl.SSLSocket)
        self.server.tokens.add((secure, self.headers["Authorization"]))
        name = self.path.rpartition("/")[2]
        code, headers, body = 200, {}, b""
        if "/tree/" in self.path:
            body = json.dumps([entry(name) for name in FILES]).encode()
        elif "/api/" in self.path:
            body = json.dumps({"id": "owner/model", "sha": COMMIT}).encode()
        elif secure and self.server.downgrades:
            code, headers = 302, {"Location": f"http://{self.headers['Host']}{self.path}"}
        else:
            headers, body = {"ETag": f'"{etag(name)}"', "X-Repo-Commit": COMMIT}, FILES[name]
            self.server.downloads += self.command == "GET"
        self.send_response(code)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    """Speaks TLS and plain HTTP on one port, so that a redirect can change the scheme and nothing else."""

    def __init__(self, certificate, key):
        super().__init__(("127.0.0.1", 0), Handler)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        self.downloads, self.tokens, self.downgrades = 0, set(), False

    def finish_request(self, request, address):
        if request.recv(1, socket.MSG_PEEK) != b"\x16":
            return super().finish_request(request, address)
        with self.tls.wrap_socket(request, server_side=True) as secure:
            return super().finish_request(secure, address)

    def handle_error(self, request, address):
        """A client that distrusts the certificate hangs up, and the tests see the rest."""


class MockHub(unittest.TestCase):
    def setUp(self):
        home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.cache, self.certificate, key = home / "hub", home / "certificate.pem", home / "key"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-out", self.certificate, "-keyout", key], check=True, capture_output=True)
        self.hub = self.enterContext(Hub(self.certificate, key))
        threading.Thread(target=self.hub.serve_forever, args=(0.02,)).start()
        self.addCleanup(self.hub.shutdown)
        self.url = f"http://127.0.0.1:{self.hub.server_port}"
        self.enterContext(mock.patch.dict(os.environ, {"HF_HOME": str(home), "HF_ENDPOINT": self.url}, clear=True))

    def snapshot(self, **options):
        path = huggingface_hub.snapshot_download(
            "owner/model", cache_dir=self.cache, endpoint=self.url, token=False, **options
        )
        return Path(path)

    def test_huggingface_hub_reuses_our_cache(self):
        folder = resolve()
        self.assertEqual({file.name: file.read_bytes() for file in folder.iterdir()}, FILES)
        self.assertEqual(self.snapshot(local_files_only=True), folder)
        self.assertEqual(self.snapshot(), folder)
        self.assertEqual(self.hub.downloads, len(FILES))
        scan = huggingface_hub.scan_cache_dir(self.cache)
        self.assertEqual(scan.warnings, [])
        self.assertEqual([(list(repo.refs), repo.nb_files) for repo in scan.repos], [(["main"], len(FILES))])

    def test_we_reuse_its_cache(self):
        folder = self.snapshot()
        with mock.patch.dict(os.environ, HF_HUB_OFFLINE="1"):
            self.assertEqual(resolve(), folder)
        self.assertEqual(resolve(), folder)
        self.assertEqual(self.hub.downloads, len(FILES))

    def test_we_wait_for_its_lock(self):
        lock = self.cache / ".locks/models--owner--model" / f"{etag('config.json')}.lock"
        lock.parent.mkdir(parents=True)
        with ThreadPoolExecutor() as pool:
            with WeakFileLock(lock):
                result = pool.submit(resolve)
                wait([result], timeout=0.5)
                self.assertEqual(self.hub.downloads, 0)
            self.assertEqual(result.result().name, COMMIT)

    def test_a_certificate_is_trusted_only_when_a_variable_names_it(self):
        os.environ["HF_ENDPOINT"] = self.url.replace("http", "https") + "/"
        with self.assertRaisesRegex(HubError, "certificate"):
            resolve()
        self.assertEqual(self.hub.tokens, set())
        subprocess.run(["openssl", "rehash", self.certificate.parent], check=True, capture_output=True)
        for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR"):
            value = self.certificate.parent if variable == "SSL_CERT_DIR" else self.certificate
            with self.subTest(variable), mock.patch.dict(os.environ, {variable: str(value)}):
                self.hub.tokens.clear()
                resolve()
                self.assertEqual(self.hub.tokens, {(True, None)})

    def test_the_token_goes_to_no_other_scheme(self):
        self.hub.downgrades = True
        os.environ.update(
            HF_ENDPOINT=self.url.replace("http", "https"), SSL_CERT_FILE=str(self.certificate), HF_TOKEN="hf_secret"
        )
        resolve()
        self.assertEqual(self.hub.tokens, {(True, "Bearer hf_secret"), (False, None)})


class RealHub(unittest.TestCase):
    def test_a_tokenizer_arrives_where_huggingface_hub_looks_for_it(self):
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, HF_HUB_CACHE=cache):
            try:
                folder = resolve("hf:openai-community/gpt2", tokenizer_only=True)
            except HubError as error:
                code, message = error.args
                if code not in (DENIED, NOT_FOUND, IO):
                    raise
                self.skipTest(message)
            found = huggingface_hub.try_to_load_from_cache("openai-community/gpt2", "tokenizer.json", cache_dir=cache)
            self.assertEqual(found, str(folder / "tokenizer.json"))
            self.assertEqual(len(json.loads(Path(found).read_bytes())["model"]["vocab"]), 50257)
            self.assertFalse((folder / "model.safetensors").exists())
