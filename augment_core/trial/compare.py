"""Comparing recipes with `none`, seed by seed."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

BASELINE = "none"
_MOST_LATE_RISE = 0.03  # the share of its score that a converged run gains in its second half
# The last epoch's loss, as a share of the first step's.
_LOSS_OF_FITTED_MODEL = 0.01
_LOSS_OF_BEGINNER = 0.1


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
        from scipy.special import stdtrit

        t = float(stdtrit(len(gains) - 1, 0.975))  # Student's t for a two-sided 95% interval
        margin = t * stdev(gains) / math.sqrt(len(gains))
        interval = [gain - margin, gain + margin]
        verdict = "helps" if gain > 0 else "hurts"
        if abs(gain) <= margin:
            verdict = "within noise"
    return {**summary, "gain": gain, "interval": interval, "verdict": verdict}


def summarize(
    runs: Sequence[dict[str, Any]], metric: str, *, fits_its_data: bool = True
) -> list[dict[str, Any]]:
    """One entry for each sample size and recipe, in the order they ran."""
    groups: dict[tuple[int, str], list[dict[str, Any]]] = {}
    for run in runs:
        groups.setdefault((run["sample"], run["recipe"]), []).append(run)
    entries = []
    for (sample, recipe), group in groups.items():
        baseline = groups[sample, BASELINE]
        # With --per-label, the number of examples may differ a little from seed to seed.
        entry: dict[str, Any] = {
            "examples": round(fmean(run["examples"] for run in group)),
            "recipe": recipe,
            "epochs": group[0]["epochs"],
            "steps": round(fmean(run["steps"] for run in group)),
            "windows_per_row": fmean(run["windows"] / run["rows"] for run in group),
            "baseline_still_climbing": _is_climbing(baseline, metric, fits_its_data),
            "runs": [run["folder"] for run in group],
        }
        for name, first in group[0]["scores"].items():
            own, base = ([run["scores"][name][metric] for run in of] for of in (group, baseline))
            entry[name] = compare(own, None if recipe == BASELINE else base)
            entry[name]["means"] = {
                other: fmean(run["scores"][name][other] for run in group)
                for other in first
                if all(other in run["scores"][name] for run in group)
            }
        entries.append(entry)
    return entries


def _is_climbing(baseline: list[dict[str, Any]], metric: str, fits_its_data: bool) -> bool | None:
    """None where the runs cannot tell, as those of format 1 and those of a frozen encoder."""
    if any("last_loss" not in run for run in baseline):
        return None
    if any("halfway_scores" not in run or run["last_loss"] is None for run in baseline):
        return True  # a single step, or a loss that is no number
    if fits_its_data:
        loss_left = fmean(run["last_loss"] / (run["first_loss"] or 1) for run in baseline)
        if loss_left < _LOSS_OF_FITTED_MODEL:
            return False
        if loss_left > _LOSS_OF_BEGINNER:  # whose score may stand still, at zero
            return True
    halfway = fmean(run["halfway_scores"][metric] for run in baseline)
    # Runs of format 2 scored the whole eval set halfway.
    ends = (run.get("same_examples_at_the_end", run["scores"]["eval"]) for run in baseline)
    final = fmean(scores[metric] for scores in ends)
    return final - halfway > _MOST_LATE_RISE * final


def best(entries: Sequence[dict[str, Any]], *, only_if_it_helps: bool = False) -> dict[str, Any]:
    """The best mean on the eval set, at the largest sample size. The test set has no say."""
    largest = max(entry["examples"] for entry in entries)
    choices = [entry for entry in entries if entry["examples"] == largest]
    if only_if_it_helps:
        choices = [e for e in choices if e["recipe"] == BASELINE or e["eval"]["verdict"] == "helps"]
    return max(choices, key=lambda entry: entry["eval"]["mean"])
