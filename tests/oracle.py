"""transformers' own SQuAD reader and scorer, as an outside check.

Version 5 dropped both, so this runs under TEXTMOSAIC_ORACLE, a Python that has version 4.
Usage: oracle.py read SQUAD_FILE | oracle.py score SQUAD_FILE PREDICTIONS
"""

import json
import sys
from pathlib import Path

from transformers.data.metrics.squad_metrics import squad_evaluate
from transformers.data.processors.squad import SquadV2Processor

action, path, *more = sys.argv[1:]
if action == "read":
    result = [
        (
            e.qas_id,
            None
            if e.is_impossible
            else " ".join(e.doc_tokens[e.start_position : e.end_position + 1]),
        )
        for e in SquadV2Processor().get_train_examples("", path)
    ]
else:
    examples = SquadV2Processor().get_dev_examples("", path)
    result = squad_evaluate(examples, json.loads(Path(more[0]).read_text()))
print(json.dumps(result))
