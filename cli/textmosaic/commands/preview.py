from pathlib import Path
from typing import Annotated

from augment_core.base.errors import plural
from augment_core.checking.preview import views
from augment_core.job.job import prepare
from augment_core.output.guard import refuse_inputs
from augment_core.output.single_file import open_output
from augment_core.readers.model import Report
from augment_core.settings import Settings
from textmosaic.display.preview_html import page
from textmosaic.display.preview_lines import lay_out
from textmosaic.display.preview_terminal import show
from textmosaic.display.terminal import progress_bar, tell, tell_notices
from textmosaic.flags import options as shared
from textmosaic.flags.options import option

EXAMPLES = """
textmosaic preview train.conll --task ner --method mosaic:tiles=4
textmosaic preview train.json --task qa --method masking --rows 10 --html preview.html
"""
FIRST_FLAGS = ("--rows", "--html")


@shared.takes_settings(*shared.ALL_SETTINGS, without=["epochs"])
def preview(
    settings: Settings,
    inputs: shared.Inputs = None,
    rows: Annotated[int, option("How many rows to show.", "--rows", "-n", min=1, max=1000)] = 3,
    epoch: Annotated[int, option("Which epoch the rows come from.", min=0, max=2**31 - 1)] = 0,
    html: Annotated[Path | None, option("Write the preview as a web page.", metavar="FILE")] = None,
    full: Annotated[bool, option("Never shorten a long stretch of text.", "--full")] = False,
) -> None:
    """Show a few augmented rows beside their originals.

    They are the first rows that augment would write with the same flags.
    """
    report = Report()
    inputs = shared.inputs_or_stdin(inputs)
    with progress_bar("Asking the model") as bar:
        job = prepare(inputs, settings, report, None, traced=True, progress=bar)
        cards = [lay_out(view, full=full) for view in views(job, epoch, rows)]
    if left := len(report.problems) + len(report.unusable):
        report.notify(f"Left out {plural(left, 'record')}. textmosaic validate says why.")
    tell_notices(report.notices)
    title = f"{settings.method} on {settings.task}, seed {settings.seed}, epoch {epoch}"
    if html is None:
        show(title, cards)
        return
    refuse_inputs([html], report, [*inputs, *job.files_read])
    with open_output(html) as file:
        file.write(page(title, cards).encode())
    tell(f"Wrote {plural(len(cards), 'row')} to {html}", "green")
