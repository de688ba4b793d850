"""Adds up the traffic of the simulations that one net has run on, one after another."""
from collections.abc import Iterable

from .values import Keys

NAMES = ("pe", "from", "to")


def total(parts: list[Keys]) -> Keys:
    """Takes and gives what `Simulation.traffic` holds."""
    if len(parts) == 1:
        return parts[0]
    result: Keys = {"packets": 0, "hops": 0, "bytes": 0} | _sum(parts)
    if "simulated_seconds" not in result:
        return result
    result["pes"] = _sums(pe for part in parts for pe in part["pes"])
    result["busiest_pe"] = min(result["pes"], key=lambda pe: pe["waiting_seconds"])
    # A link's use is a share of its part's time, so each part counts by its length.
    seconds = result["simulated_seconds"] or 1
    result["links"] = _sums(link | {"use": link["use"] * part["simulated_seconds"] / seconds}
                            for part in parts for link in part["links"])
    if result["links"]:
        result["busiest_link"] = max(result["links"], key=lambda link: (link["use"], link["bytes"]))
    return result


def _sum(rows: list[Keys]) -> Keys:
    result: Keys = {}
    for row in rows:
        for key, value in row.items():
            if isinstance(value, (int, float)):
                result[key] = value if key in NAMES else result.get(key, 0) + value
    return result


def _sums(rows: Iterable[Keys]) -> list[Keys]:
    """One row for each PE or link."""
    alike: dict[tuple[int, ...], list[Keys]] = {}
    for row in rows:
        alike.setdefault(tuple(row[key] for key in NAMES if key in row), []).append(row)
    return [_sum(alike[key]) for key in sorted(alike)]
