"""What ASGI cannot do: time out a client that stalls, decline an upgrade, and break off."""

import asyncio
import socket
import struct
import sys
from collections.abc import Callable
from typing import Any, cast

import httptools
from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_EXTENSION = "kddgen.connection"
_CHECK_SECONDS = 0.25


class Connection(HttpToolsProtocol):
    """uvicorn's protocol, with a watch on clients that send no request or read no answer."""

    stalled = False
    _watch: asyncio.TimerHandle | None = None
    _head_deadline: asyncio.TimerHandle | None = None

    def __init__(self, *args: Any, patience: Callable[[], float], **kwargs: Any) -> None:
        """`patience` gives the seconds that a client may now go without reading."""
        super().__init__(*args, **kwargs)
        self._patience = patience

    def abort(self) -> None:
        """Reset the connection. Unlike a close, no client or proxy takes that for the end."""
        if not self.transport.is_closing():
            own = self.transport.get_extra_info("socket")
            own.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.transport.abort()

    def _unsent(self) -> int:
        """Bytes that the client has yet to take. The system's own buffer holds megabytes, and
        would hide a slow reader's progress, so it counts where it can be asked."""
        unsent = self.transport.get_write_buffer_size()
        if sys.platform == "linux" and not self.transport.is_closing():
            import fcntl
            import termios

            own = self.transport.get_extra_info("socket").fileno()
            unsent += struct.unpack("i", fcntl.ioctl(own, termios.TIOCOUTQ, bytes(4)))[0]
        return unsent

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.cancel()

    def _check_progress(self, unsent_before: int, since: float) -> None:
        unsent, now = self._unsent(), self.loop.time()
        since = since if unsent == unsent_before else now
        if now - since >= self._patience():
            self.stalled = True
            self.abort()
        else:
            self._watch = self.loop.call_later(_CHECK_SECONDS, self._check_progress, unsent, since)

    def _await_head(self, waiting: bool) -> None:
        """Start or end the time in which a request's line and headers must arrive."""
        if self._head_deadline:
            self._head_deadline.cancel()
        if waiting:
            self._head_deadline = self.loop.call_later(self._patience(), self.transport.close)

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_head(True)

    def on_response_complete(self) -> None:
        self._await_head(not self.pipeline)
        super().on_response_complete()

    def _head_without_upgrade(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def data_received(self, data: bytes) -> None:
        """The parser drops the body of a request that offers an upgrade, as Java's client does
        with `Upgrade: h2c`. So such a request is parsed again without the offer."""
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as upgrade:
                if self.parser.get_method() == b"CONNECT":
                    break
                data = self._head_without_upgrade() + data[upgrade.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn.
            except httptools.HttpParserError:
                break
        self.send_400_response("Invalid HTTP request received.")

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._await_head(False)
            cast(Scope, self.scope).setdefault("extensions", {})[_EXTENSION] = self
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stop_watching()
        self._watch = self.loop.call_later(_CHECK_SECONDS, self._check_progress, -1, 0)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._stop_watching()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_watching()
        self._await_head(False)
        super().connection_lost(exc)


def connection_of(scope: Scope) -> Connection | None:
    """A request's connection, if `kddgen serve` accepted it."""
    connection: Connection | None = scope.get("extensions", {}).get(_EXTENSION)
    return connection
