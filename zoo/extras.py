"""Optional packages, loaded on use."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from preprocess.errors import InputError


def require_extra(module: str, extra: str) -> None:
    if not find_spec(module):
        raise InputError(f'this needs {module}, from the extra {extra}: pip install ".[{extra}]"')


def import_extra(module: str, extra: str) -> Any:
    require_extra(module, extra)
    return import_module(module)
