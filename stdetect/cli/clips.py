from pathlib import Path
from typing import Annotated

from typer import Option

import stdetect
from stdetect.cli import display, options
from stdetect.cli.convert import Handles, MinScore, Overwrite, Source, Top, Video, Videos, show_left_out


def clips(
    source: Source,
    output: Annotated[Path | None, Option(metavar="DIR", help="The folder for the clips.  [default: clips/]")] = None,
    reel: Annotated[Path | None, Option(metavar="FILE", help="Write one .mp4 file with them all instead.")] = None,
    handles: Handles = 0,
    boxes: Annotated[bool, Option("--boxes", help="Draw each hit's box.")] = False,
    action: options.Actions = None,
    top: Top = None,
    min_score: MinScore = None,
    video: Video = None,
    videos: Videos = None,
    overwrite: Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Cut hits out of their films, to the frame and with sound."""
    result = stdetect.clips(
        source,
        output=output,
        reel=reel,
        actions=action or (),
        top=top,
        min_score=min_score,
        video=video,
        videos=videos,
        handles_s=handles,
        boxes=boxes,
        overwrite=overwrite,
        progress=not quiet,
    )
    rows = [["start", "end", "shows", "film" if reel else "file"]]
    for clip in result.clips:
        name = display.printable(clip.video if reel else str(clip.path))
        rows.append([display.time_code(clip.start_s), display.time_code(clip.end_s), clip.title, name])
    display.show_table(rows, ">><<")
    length_s = sum(clip.end_s - clip.start_s for clip in result.clips)
    display.note(
        f"\nWrote {display.counted(len(result.clips), 'clip')}, {length_s:.1f} s, to {reel or output or 'clips'}"
    )
    show_left_out(result.left_out)
    display.show_warnings(result.warnings)
