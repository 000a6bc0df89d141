from pathlib import Path
from textwrap import shorten
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display

Subtitles = Annotated[
    Path | None,
    Option(metavar="FILE", help="The film's subtitles: SRT, VTT or ASS.  [default: beside the film, or its own track]"),
]
Script = Annotated[
    Path | None, Option(metavar="FILE", help="The film's screenplay. Hits where it has the action score higher.")
]
_MOST_ROWS = 30


def mine(
    script: Annotated[Path, Argument(metavar="SCRIPT", help="The screenplay: plain text, Fountain or Final Draft.")],
    action: Annotated[list[str], Option("--action", metavar="NAME", help="The action to look for. May be repeated.")],
    subtitles: Subtitles = None,
    video: Annotated[
        Path | None, Option(metavar="FILM", help="The film.  [default: the one named like the subtitles]")
    ] = None,
    word: Annotated[
        list[str] | None, Option("--word", metavar="WORDS", help="Another word or phrase for it. May be repeated.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="HITS", help="Write the stretches to this .csv or .json file, for review.")
    ] = None,
) -> None:
    """Find where a screenplay has an action, timed by the subtitles."""
    result = stdetect.mine(script, actions=action, subtitles=subtitles, video=video, words=word or (), output=output)
    rows = [["#", "action", "score", "start", "end", "direction"]]
    for rank, (hit, direction) in enumerate(zip(result.hits[:_MOST_ROWS], result.directions, strict=False), 1):
        times = map(display.time_code, (hit.start_s, hit.end_s))
        rows.append([str(rank), hit.action, f"{hit.score:.2f}", *times, display.printable(shorten(direction, 70))])
    if result.hits:
        display.show_table(rows, "><>>><")
    else:
        print("No stage direction in the film mentions it. Add other words for it with --word.")
    if len(result.hits) > _MOST_ROWS:
        print(f"and {len(result.hits) - _MOST_ROWS} more")
    display.note(f"\n{result.matched:.0%} of the dialogue was matched with the subtitles.")
    if output:
        display.note(f"Wrote {display.counted(len(result.hits), 'hit')} to {output}")
    elif result.hits:
        display.note("Add --output FILE.csv to keep them for `stdetect review`.")
    display.show_warnings(result.warnings)
