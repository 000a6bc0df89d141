"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Annotations = Annotated[
    Path | None, Option(metavar="PATH", help="An events.csv, or its folder.  [default: annotations/]")
]
Videos = Annotated[
    Path | None, Option(metavar="DIR", help="Where the annotated videos are, if not beside the annotations.")
]
Actions = Annotated[list[str] | None, Option("--action", metavar="NAME", help="Only this action. May be repeated.")]
Models = Annotated[list[Path] | None, Option("--model", metavar="MODEL", help="A model file. May be repeated.")]
NoPriming = Annotated[bool, Option("--no-priming", help="Search everywhere, not only around heads. Much slower.")]
NoVerify = Annotated[
    bool, Option("--no-verify", help="Use the boosted engine alone. It needs no download, and finds less.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor keep an index of the films.")]
Weights = Annotated[
    Path | None, Option(metavar="DIR", help="A folder with the verifier's weights, in place of the download.")
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a page that shows the hits as previews.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress bars.")]
