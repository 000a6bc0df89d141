from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options

Source = Annotated[
    Path, Argument(metavar="HITS", help="Hits, annotations or their folder, or a CVAT, AVA or ELAN file.")
]
Top = Annotated[int | None, Option(metavar="N", help="The N best events of each action, however low they score.")]
MinScore = Annotated[
    float | None, Option(metavar="P", help="Only events with at least this probability.  [default: 0.5 for hits]")
]
Video = Annotated[Path | None, Option(metavar="FILM", help="Only this film, or the film that the file is about.")]
Videos = Annotated[Path | None, Option(metavar="DIR", help="Where the films are, if they have moved.")]
Handles = Annotated[float, Option(metavar="SECONDS", help="Add this much before and after each event.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]


def convert(
    source: Source,
    output: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The file to write: .otio, .edl, .vtt, .txt or .ffmeta (chapters), .xml (CVAT), .eaf (ELAN), "
            "events.csv, or .json (hits).",
        ),
    ],
    to: Annotated[str | None, Option(metavar="FORMAT", help="For any other .csv file: ava, events or hits.")] = None,
    action: options.Actions = None,
    top: Top = None,
    min_score: MinScore = None,
    video: Video = None,
    videos: Videos = None,
    handles: Handles = 0,
    rate: Annotated[
        float | None, Option(metavar="FPS", help="The time code's rate, such as 23.976.  [default: the film's]")
    ] = None,
    drop_frame: Annotated[
        bool | None,
        Option("--drop-frame/--non-drop-frame", help="An EDL's time code at 29.97.  [default: the film's, or drop]"),
    ] = None,
    box_kind: Annotated[
        str | None, Option(metavar="KIND", help="What imported boxes are around: head or body.")
    ] = None,
    ava_labels: Annotated[
        Path | None, Option(metavar="FILE", help="An AVA label map, for actions other than drinking and smoking.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert hits and labels to and from other tools' formats."""
    result = stdetect.convert(
        source,
        output,
        to=to,
        actions=action or (),
        top=top,
        min_score=min_score,
        video=video,
        videos=videos,
        handles_s=handles,
        rate=rate,
        drop_frame=drop_frame,
        box_kind=box_kind,
        ava_labels=ava_labels,
        overwrite=overwrite,
    )
    counts = ", ".join(f"{display.counted(count, 'event')} of {name}" for name, count in result.events.items())
    print(f"Wrote {output} ({result.format}): {counts}")
    show_left_out(result.left_out)
    display.show_warnings(result.warnings)


def show_left_out(count: int) -> None:
    if count:
        display.note(f"Left out {display.counted(count, 'weaker hit')}; --top and --min-score choose others.")
