"""Serving the page to this machine alone, and opening it."""

import secrets
import socket
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from threading import Thread
from time import sleep

import uvicorn

from doae.errors import DoaeError
from doae.labeller.api import make_app
from doae.labeller.session import Session

LOOPBACK = "127.0.0.1"
# A video may be streaming when the server is told to stop.
SHUTDOWN_SECONDS = 1
# The browser is opened once the folder is read or, if that takes longer, after this many seconds.
# The page then has as long to show why it could not be read.
PATIENCE = 1.0


@contextmanager
def serving(session: Session, port: int = 0) -> Iterator[str]:
    """Serve in a thread while the block runs, and give the address. Port 0 is any that is free."""
    with closing(session), _listening(port) as listener:
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            make_app(session, token),
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            # A line of the log would hold the token.
            access_log=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        thread.start()
        try:
            yield address
        finally:
            session.close()
            server.should_exit = True
            thread.join(2 * SHUTDOWN_SECONDS)  # A request may be waiting for a large file.


def serve(session: Session, port: int, browser: bool) -> None:
    """Print the address, and serve until Ctrl+C."""
    with suppress(KeyboardInterrupt), serving(session, port) as address:
        print(address, flush=True)
        print(f"Each edit is saved in {session.labels_path}. Ctrl+C stops.", file=sys.stderr)
        is_read = session.reading.wait(PATIENCE)
        if browser and not session.reading.error:
            # Some ways of opening a browser only return when it closes.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        while not session.reading.error:
            sleep(PATIENCE / 4)  # Unlike a wait for a lock, this hears Ctrl+C on Windows.
        if browser and not is_read:
            sleep(PATIENCE)
        raise DoaeError(session.reading.error)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as cause:
        raise DoaeError(
            f"Port {port} cannot be used: {cause.strerror}. Give another, or 0 for any."
        ) from cause
    # Connections inherit this. Without it, a small answer may wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
