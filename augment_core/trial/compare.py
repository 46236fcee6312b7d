"""Comparing recipes with `none`, seed by seed."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

BASELINE = "none"
# Student's t for a two-sided 95% interval, by degrees of freedom. Between entries the
# smaller number of degrees counts, which errs on the wide side.
_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306, 9: 2.262}
_T |= {12: 2.179, 15: 2.131, 19: 2.093, 29: 2.045, 60: 2.0}


def compare(scores: Sequence[float], baseline: Sequence[float] | None) -> dict[str, Any]:
    """Mean and spread over seeds and, given the baseline's scores, the paired gain."""
    several = len(scores) > 1
    summary = {
        "scores": list(scores),
        "mean": fmean(scores),
        "sd": stdev(scores) if several else None,
    }
    if baseline is None:
        return summary
    gains = [score - base for score, base in zip(scores, baseline, strict=True)]
    gain, interval, verdict = fmean(gains), None, "one seed: no verdict"
    if several:
        t = _T[max(degrees for degrees in _T if degrees < len(gains))]
        margin = t * stdev(gains) / math.sqrt(len(gains))
        interval = [gain - margin, gain + margin]
        verdict = "within noise" if abs(gain) <= margin else "helps" if gain > 0 else "hurts"
    return {**summary, "gain": gain, "interval": interval, "verdict": verdict}


def summarize(runs: Sequence[dict[str, Any]], metric: str) -> list[dict[str, Any]]:
    """One entry for each sample size and recipe, in the order they ran."""
    groups: dict[tuple[int, str], list[dict[str, Any]]] = {}
    for run in runs:
        groups.setdefault((run["examples"], run["recipe"]), []).append(run)
    entries = []
    for (examples, recipe), group in groups.items():
        entry: dict[str, Any] = {"examples": examples, "recipe": recipe, "steps": group[0]["steps"]}
        entry["windows_per_row"] = fmean(run["windows"] / run["rows"] for run in group)
        for name in group[0]["scores"]:
            own, base = (
                [run["scores"][name][metric] for run in of]
                for of in (group, groups[examples, BASELINE])
            )
            entry[name] = compare(own, None if recipe == BASELINE else base)
        entries.append(entry)
    return entries


def best(entries: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The best mean on the eval set, at the largest sample size. The test set has no say."""
    largest = max(entry["examples"] for entry in entries)
    return max(
        (e for e in entries if e["examples"] == largest), key=lambda entry: entry["eval"]["mean"]
    )
