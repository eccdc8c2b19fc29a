"""The results of commands, and their display in Jupyter."""

from __future__ import annotations

import base64
import html
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

TEXT_COLUMNS = ["dataset", "scenario", "map", "algorithm", "detail", "solutions"]


@dataclass(repr=False)
class Output:
    """The result of a command."""

    text: str
    """The text that the command printed."""
    status: int
    """The exit status: 0 for success, 1 for a wrong answer, 3 if too few answers were validated."""
    picture: tuple[str, bytes] | None = None
    """The media type and content of the command's image, if it rendered one."""

    @property
    def ok(self) -> bool:
        """Whether the exit status is 0."""
        return self.status == 0

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # Jupyter's default font for HTML is proportional, which misaligns table columns.
        style = "font-family: monospace; white-space: pre-wrap; word-break: normal"
        text_html = f'<pre style="{style}">{html.escape(self.text)}</pre>'
        if self.picture is None:
            return text_html
        media_type, content = self.picture
        source = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
        return f'{text_html}<img alt="pathlab output" style="max-width: 50em" src="{source}">'


@dataclass(repr=False, kw_only=True)
class Run(Output):
    """The result of `run` or `check`. It is path-like, as in `pathlab.table(run)`."""

    folder: Path
    """The run directory."""

    @cached_property
    def results(self) -> pd.DataFrame:
        """results.csv: one row per query, solver and repeat. Its points are x and y."""
        return self._read_csv("results.csv")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """summary.csv: one row per data set and solver."""
        return self._read_csv("summary.csv")

    def __fspath__(self) -> str:
        return str(self.folder)

    def _read_csv(self, file_name: str) -> pd.DataFrame:
        # pandas is imported lazily, since it takes longer to import than the rest of the package.
        import pandas as pd

        # A map can be named 007 or NA, which must not be parsed as a number or a missing value.
        rows = pd.read_csv(
            self.folder / file_name,
            dtype=dict.fromkeys(TEXT_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        for column in rows.columns.intersection(TEXT_COLUMNS):
            # The writer escapes spreadsheet formulas with a leading apostrophe.
            rows[column] = rows[column].str.removeprefix("'")
        return rows
