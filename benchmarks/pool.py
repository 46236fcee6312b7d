"""One table for trials that differ only in their seed and training file.

A trial trains on one input, but each published few-shot split is a file of its own.

Usage: pool.py TRIAL_FOLDER...
"""

import sys
from pathlib import Path

from augment_core.base.errors import plural
from augment_core.trial import store
from augment_core.trial.compare import summarize


def main(folders: list[Path]) -> None:
    # Finished trials only, folder by folder, so that each run is paired with its own `none`.
    runs = []
    for folder in folders:
        for entry in store.load(folder / "summary.json")["results"]:
            for name in entry["runs"]:
                run = store.load(folder / name / store.RESULT)
                runs.append({**run, "sample": run["examples"], "folder": name})
    for metric in runs[0]["scores"]["eval"]:
        print(f"\n{metric} over {plural(len(folders), 'trial')}")
        for entry in summarize(runs, metric):
            result = entry["eval"]
            line = f"{entry['recipe']:8} {result['mean']:5.1f}"
            line += f"  {entry['windows_per_row']:.2f} windows a row"
            if result.get("interval"):
                low, high = result["interval"]
                line += f"  {result['gain']:+.1f} ({low:+.1f} to {high:+.1f})  {result['verdict']}"
            print(line)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
