"""Talk to the labelling page's server."""

from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit


def ask(url, form=None, **headers):
    """As the page would, unless `headers` say otherwise."""
    parts = urlsplit(url)
    usual = {"Origin": f"http://{parts.netloc}", "Content-Type": "application/x-www-form-urlencoded"}
    sent = {name: value for name, value in (({} if form is None else usual) | headers).items() if value}
    connection = HTTPConnection(parts.netloc, timeout=30)
    connection.request("GET" if form is None else "POST", f"{parts.path}?{parts.query}", urlencode(form or {}), sent)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response
