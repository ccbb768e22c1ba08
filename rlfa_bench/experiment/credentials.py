"""Keeping the secrets in an address out of all that is printed or stored."""

import os
import re
from urllib.parse import unquote

_LOGIN = re.compile(r"(?<=://)\S*@")
_QUERY = re.compile(r"(://[^\s?]*)\?\S+")


def redacted(text: str) -> str:
    address = os.environ.get("MLFLOW_TRACKING_URI", "")
    login, query = address.partition("://")[2].rpartition("@")[0], address.partition("?")[2]
    text = _QUERY.sub(r"\1?***", _LOGIN.sub("***@", text))
    # Libraries also quote pieces of an address on their own.
    for secret in (login, login.partition(":")[2], query):
        if len(secret) > 3:
            text = text.replace(secret, "***").replace(unquote(secret), "***")
    return text
