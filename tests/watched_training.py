"""Runs a script that trains, and saves the rows of each batch that this process trained on.

Usage: watched_training.py SCRIPT LOG. Each process of a run writes LOG with its rank appended.
"""

import json
import os
import runpy
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import torch
import transformers


@contextmanager
def watching():
    """Gives a list that gains {name: value} for each row that a Trainer takes a step on."""
    seen, step = [], transformers.Trainer.training_step

    def watched(self, model, inputs, *more, **options):
        for number, mask in enumerate(inputs["attention_mask"]):
            row = {name: values[number] for name, values in inputs.items()}
            seen.append(
                {name: (one[mask == 1] if one.dim() else one).tolist() for name, one in row.items()}
            )
        return step(self, model, inputs, *more, **options)

    with mock.patch.object(transformers.Trainer, "training_step", watched):
        yield seen


if __name__ == "__main__":
    script, log = sys.argv[1:]
    with watching() as seen:
        runpy.run_path(script, run_name="__main__")
    Path(log + os.environ["RANK"]).write_text(json.dumps(seen))
    # Left running, a thread of the group may free a tensor while Python exits, and that aborts.
    torch.distributed.destroy_process_group()
