"""`zoo serve`"""

import argparse
import gc
import ipaddress
import os
import socket

from preprocess.errors import InputError
from preprocess.options import names
from zoo.cli.arguments import add_run_argument
from zoo.cli.output import say
from zoo.cli.sample import mapping
from zoo.extras import import_extra, require_extra

KEY_VARIABLE = "TOXIC_ZOO_API_KEY"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_run_argument(parser)
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=int, default=8000, metavar="P", help="default: 8000; 0 takes a free one")
    add(
        "--api-key",
        default=os.environ.get(KEY_VARIABLE),
        metavar="KEY",
        help=f"require this key (default: ${KEY_VARIABLE}, which other users cannot see)",
    )
    add(
        "--attribute",
        action="append",
        type=mapping,
        default=[],
        metavar="NAME=LABEL",
        help="serve a label as a Perspective attribute, as in TOXICITY=abusive; repeatable",
    )
    add("--languages", type=names, default=(), metavar="A,B", help="of the model (default: en)")


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # an unset shell variable would otherwise open every interface
        raise InputError("--host is empty; give an address, such as 0.0.0.0 for all of them")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen there; change --host or --port: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(args: argparse.Namespace) -> None:
    if args.api_key is not None and not args.api_key.strip():
        raise InputError(
            f"the API key is empty; give one, or leave out --api-key and {KEY_VARIABLE}"
        )
    require_extra("fastapi", "serve")
    uvicorn = import_extra("uvicorn", "serve")
    from zoo.loading import load
    from zoo.serving.app import create_app

    model = load(args.folder)
    with listen(args.host, args.port) as listener:
        app = create_app(model, args.api_key, dict(args.attribute), args.languages or ["en"])
        host, port = listener.getsockname()[:2]
        if not args.api_key and not ipaddress.ip_address(host).is_loopback:
            say("There is no --api-key, so anyone who can reach this address can use it.")
        say(f"serving {args.folder} at http://{f'[{host}]' if ':' in host else host}:{port}")
        gc.freeze()  # a full collection would otherwise walk all of Keras, and stall every request
        # No access log: a request's address can hold the key.
        uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])
