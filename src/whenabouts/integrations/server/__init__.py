"""The HTTP server behind `whenabouts serve`."""

from whenabouts.errors import MissingExtraError

try:
    import fastapi  # noqa: F401
    import uvicorn  # noqa: F401
except ImportError as error:
    raise MissingExtraError("The server", "serve") from error

from whenabouts.integrations.server.app import create_app
from whenabouts.integrations.server.running import address_of, listen, make_server, trusted_hosts

__all__ = ["address_of", "create_app", "listen", "make_server", "trusted_hosts"]
