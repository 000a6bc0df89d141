"""Serve a session to one person's browser, on this machine alone."""

import os
import secrets
import socket
import struct
import webbrowser
from collections import Counter
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Self

from flask import Blueprint, Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import WSGIRequestHandler, make_server

from stdetect.errors import InputError
from stdetect.formats.labels import Verdict
from stdetect.review.html import jpeg, render
from stdetect.review.session import Session

_LOOPBACK = "127.0.0.1"
_SCRIPTS = ("server", "player", "stage", "timelines", "list", "editor", "keys")
_PICTURE_PIXELS = 1024 * 576
_MOST_FRAMES, _WIDEST_SPAN = 64, 4096  # in one request
_MOST_REQUEST_BYTES = 64 * 2**10
_BINARY = "application/octet-stream"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the rest of the policy is in the page
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class LabellingPage:
    """A page that is being served, until `close()` or the end of a `with` block. `url` holds its secret token."""

    def __init__(self, session: Session, port: int) -> None:
        self._session = session
        self._writing = Lock()
        self._finished = Event()
        self._token = secrets.token_urlsafe(24)
        self._tickets: set[str] = set()
        if not 0 <= port < 2**16:
            raise InputError(f"{port} is not a port number")
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise InputError(f"port {port} cannot be used ({os.strerror(error.errno or 0)})") from error
        with listener:
            self._server = make_server(
                _LOOPBACK, port, self._app(), threaded=True, request_handler=_Unlogged, fd=listener.fileno()
            )
            self._origin = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        self.url = f"{self._origin}/{self._token}/"
        self._thread = Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        """The file that confirmed events go to."""
        return self._session.files.path

    def counts(self) -> Counter[str]:
        """How many labels of these films are `confirmed` and `rejected`."""
        with self._writing:
            return Counter(label.verdict for labels in self._session.labels_by_film().values() for label in labels)

    def open_browser(self) -> None:
        # Other users can read a browser's command line, so it gets an address that works only once.
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        Thread(target=webbrowser.open, args=(f"{self._origin}/{ticket}/",), daemon=True).start()

    def wait(self) -> None:
        """Until Finish is pressed in the page."""
        while not self._finished.wait(0.2):  # on Windows, Ctrl-C does not end a wait without a limit
            pass

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()
        with self._writing:  # lets a verdict that is being written reach the disk
            self._finished.set()

    def _app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        # Checking the host keeps out a site whose name has been pointed at this machine.
        app.config.update(TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MOST_REQUEST_BYTES)
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
        app.register_blueprint(self._routes(), url_prefix=f"/{self._token}")
        return app

    def _admit(self) -> ResponseReturnValue | None:
        origin = request.headers.get("Origin")
        if origin != f"http://{request.host}" and (origin or request.method != "GET"):
            abort(403)
        token = request.path.split("/")[1]
        if token in self._tickets:
            self._tickets.discard(token)
            return redirect(f"/{self._token}/")
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            abort(403, "Open the whole address that stdetect printed.")
        return None

    def _routes(self) -> Blueprint:
        routes, session = Blueprint("page", __name__), self._session

        @routes.url_value_preprocessor
        def only_given_films(_: str | None, values: dict[str, int] | None) -> None:
            if (values or {}).get("film", 0) >= len(session.films.paths):
                abort(404)

        @routes.get("/")
        def page() -> str:
            with self._writing:
                return render("labelling", _SCRIPTS, session.overview(), has_server=True)

        @routes.get("/films/<int:film>")
        def details(film: int) -> ResponseReturnValue:
            return session.details(film)

        @routes.get("/films/<int:film>/times")
        def times(film: int) -> Response:
            return Response(session.films[film].times.astype("<f8").tobytes(), mimetype=_BINARY)

        @routes.get("/films/<int:film>/frames")
        def frames(film: int) -> Response:
            """JPEG pictures, each after its length."""
            numbers, source = request.args.getlist("n", int), session.films[film]
            if not 0 < len(numbers) <= _MOST_FRAMES or numbers != sorted(numbers):
                abort(400)
            if not 0 <= numbers[0] <= numbers[-1] < min(source.frame_count, numbers[0] + _WIDEST_SPAN):
                abort(400)
            pictures = [jpeg(picture, 85) for picture in source.pictures(numbers, _PICTURE_PIXELS)]
            body = b"".join(struct.pack(">I", len(picture)) + picture for picture in pictures)
            return Response(body, mimetype=_BINARY)

        @routes.post("/films/<int:film>/<any(confirmed, rejected):verdict>")
        def save(film: int, verdict: Verdict) -> ResponseReturnValue:
            form = request.form
            with self._writing:
                return session.save(film, verdict, form, form.get("hit", type=int), form.get("replaces", ""))

        @routes.post("/films/<int:film>/removed")
        def remove(film: int) -> ResponseReturnValue:
            with self._writing:
                return session.remove(film, request.form["label"])

        @routes.post("/films/<int:film>/complete")
        def complete(film: int) -> ResponseReturnValue:
            with self._writing:
                session.files.set_complete(session.films.paths[film], request.form["complete"] == "1")
            return {}

        @routes.post("/undo")
        def undo() -> ResponseReturnValue:
            with self._writing:
                return session.undo()

        @routes.post("/finish")
        def finish() -> Response:
            response = Response("{}", mimetype="application/json")
            response.call_on_close(self._finished.set)
            return response

        return routes


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


class _Unlogged(WSGIRequestHandler):
    def log_request(self, *_: object, **__: object) -> None:
        """Every address holds the token."""
