"""Saving functions and arrays as files, so that a run's printed commands can be rerun."""

import hashlib
import os
import tempfile
from pathlib import Path


def hash_content(content: bytes) -> str:
    """A short hash of `content`, for use in a file name."""
    return hashlib.sha256(content).hexdigest()[:12]


def write_private_file(path: Path, content: bytes) -> None:
    """Creates or replaces `path` atomically, with mode 0600."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary_path = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary_path, path)
    finally:
        Path(temporary_path).unlink(missing_ok=True)


def save_input_file(prefix: str, suffix: str, content: bytes) -> Path:
    """Saves the input of a command in a file that is named by its hash, and returns its path."""
    path = Path("reports", "arrays", f"{prefix}-{hash_content(content)}{suffix}").absolute()
    write_private_file(path, content)
    return path
