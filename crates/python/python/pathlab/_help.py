"""Listing a command's options in its docstring, from their definition in Rust."""

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

from ._native import describe_options
from ._options import LOCATION_KEYS

Command = TypeVar("Command", bound=Callable[..., object])

KEYWORDS_BY_KEY = {key: keyword for keyword, key in LOCATION_KEYS.items()}


def document_options(command: Command) -> Command:
    """Appends the options of the command of the same name to the docstring of `command`."""
    # `python -OO` removes docstrings.
    if command.__doc__ is not None:
        entries = (
            f"  {_convert_key(key)}={value_name or 'True'}\n      {_convert_flags(description)}"
            for key, value_name, description in describe_options(command.__name__)
        )
        command.__doc__ = "\n".join([inspect.cleandoc(command.__doc__), "", "Options:", *entries])
    return command


def _convert_key(key: str) -> str:
    return KEYWORDS_BY_KEY.get(key, key).replace("-", "_")


def _convert_flags(description: str) -> str:
    """Replaces each `--some-flag` in `description` with `some_flag=`."""
    return re.sub(r"--([a-z][a-z-]*)", lambda match: f"{_convert_key(match[1])}=", description)
