"""Keeps one broken TLS connection from breaking the others.

Python leaves a failed write in OpenSSL's list of errors for the thread, and the next read on any
connection raises it: https://github.com/python/cpython/issues/148594. So a worker that goes away
would cut the scheduler off from all the rest.
"""

import ssl
from contextlib import suppress
from functools import cache
from typing import Any

from tornado.iostream import SSLIOStream


@cache
def isolate_connections() -> None:
    """For good, in this process."""
    close, context = SSLIOStream.close, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def close_and_forget(stream: SSLIOStream, exc_info: Any = False) -> None:
        # Python has no call that empties the list, but it does so when it refuses a cipher.
        with suppress(ssl.SSLError):
            context.set_ciphers("no-such-cipher")
        close(stream, exc_info)

    SSLIOStream.close = close_and_forget  # type: ignore[method-assign,assignment]
