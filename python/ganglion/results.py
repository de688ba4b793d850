"""What runs give."""
import html
import json
from dataclasses import dataclass
from typing import Any

from ._fields import Array


class Result:
    """What `ganglion run --out` prints and writes. A notebook shows its report."""

    digest: str
    """A hash of the net's final state. Runs that computed the same have the same."""
    steps: int
    results: dict[str, Any]
    """The model's findings, such as "accuracy"."""
    traffic: dict[str, Any]
    """Packets, hops and bytes, and on a machine with costs "simulated_seconds" and "joules"."""
    arrays: dict[str, Array]
    """By the names of the .npy files, such as "outputs", "weights_1" or "spikes"."""
    tables: dict[str, list[dict[str, Any]]]
    """By the names of the CSV files, such as "scaling". Each is a list of rows."""
    notes: list[str]
    report: str
    """A page of HTML."""
    json: dict[str, Any]
    """All of result.json, with "seconds", "actors" and the "experiment" as it was in force."""

    def __init__(self, found: dict[str, Any], notes: list[str]) -> None:
        self.json = json.loads(found["json"])
        self.digest, self.steps = self.json["digest"], self.json["steps"]
        self.results, self.traffic = self.json["results"], self.json["traffic"]
        self.arrays = found["arrays"]
        self.tables = {name: [dict(zip(columns, row)) for row in rows]
                       for name, (columns, rows) in found["tables"].items()}
        self.notes = notes + found["notes"]
        self.report = found["report"]
        self._summary = str(found["summary"])

    def __repr__(self) -> str:
        return self._summary.rstrip()

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and the notebook's leave each other alone.
        return (f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.report)}" '
                'style="width: 100%; height: 40em; border: 0"></iframe>')


@dataclass(frozen=True)
class Answers:
    """What a trained net makes of new rows."""

    rows: list[dict[str, Any]]
    """A dict for each, with the columns of `ganglion apply`."""
    traffic: dict[str, Any]
