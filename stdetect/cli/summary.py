from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options
from stdetect.cli.review import Videos
from stdetect.scores import LIKELY


def summary(
    hits: Annotated[
        Path | None, Argument(metavar="HITS", help="A file of hits. Without it only the labels are counted.")
    ] = None,
    annotations: options.Annotations = None,
    videos: Videos = None,
    action: options.Actions = None,
    min_score: Annotated[float, Option(metavar="P", help="Count unreviewed hits from this score up.")] = LIKELY,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the table to this .csv file.")] = None,
    quiet: options.Quiet = False,
) -> None:
    """Count each action in each film: events, seconds and rate per hour."""
    tallies = stdetect.summary(
        hits,
        annotations=annotations,
        videos=videos,
        actions=action or (),
        min_score=min_score,
        output=output,
        progress=not quiet,
    )
    measures = ["seconds", "per hour"]
    rows = [["video", "length", "action", "confirmed", *measures, "unreviewed", *measures, "rejected"]]
    for row in tallies:
        confirmed = [str(row.confirmed), f"{row.confirmed_s:.1f}", f"{row.confirmed_per_hour:.1f}"]
        unreviewed = [str(row.unreviewed), f"{row.unreviewed_s:.1f}", f"{row.unreviewed_per_hour:.1f}"]
        film = [display.printable(row.video), display.time_code(row.film_s)[:-3]]
        rows.append([*film, row.action, *confirmed, *unreviewed, str(row.rejected)])
    display.show_table(rows, "<><>>>>>>>")
    if weaker := sum(row.weaker for row in tallies):
        left_out = display.counted(weaker, "unreviewed hit")
        display.note(f"\nLeft out: {left_out} with a score under {min_score:g}. --min-score sets that.")
    if output:
        display.note(f"Wrote {output}")
