from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect


def explain(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model file, or the name of an action that has one.")],
    output: Annotated[
        Path | None, Option(metavar="FILE", help="The .png, .svg or .pdf file.  [default: NAME-features.png]")
    ] = None,
) -> None:
    """Draw where in space and time a model looks."""
    output = output or Path(f"{model.stem}-features.png")
    stdetect.explain(model, output=output)
    print(f"Wrote {output}")
