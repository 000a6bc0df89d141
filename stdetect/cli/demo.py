from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

import stdetect
from stdetect.cli import display, options
from stdetect.errors import InputError


def demo(
    keep: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the films, labels, model, hits and plot in this new folder.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw two short films, train on one, then scan and evaluate the other."""
    from stdetect.demo.film import draw_film

    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(TemporaryDirectory()))
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder}: is already in use; name a new folder")
        model, hits = folder / "drinking.npz", folder / "hits.csv"

        print("1. Drawing two films in which people drink, wave, scratch and point", flush=True)
        draw_film(folder / "training", shots=12, seed=1)
        film = draw_film(folder / "unseen", shots=8, seed=2)

        print("2. Training on the first", flush=True)
        stdetect.train(
            "drinking",
            annotations=folder / "training",
            output=model,
            shipped=False,
            own_primer=True,
            verify=False,  # which would need the download
            progress=not quiet,
        )

        print("3. Scanning the second", flush=True)
        found = stdetect.scan(film, models=model, output=hits, verify=False, cache=False, progress=not quiet)
        display.show_hits("drinking", found.hits[:10], found.likely_events["drinking"], name_videos=False)

        print("\n4. Comparing the hits with what was drawn")
        plot = folder / "precision-recall.png" if keep else None
        display.show_curves(stdetect.evaluate(hits, annotations=film.parent, plot=plot).curves, top=10)
        print(f"\nEverything is in {folder}" if keep else "\nAdd --keep DIR to watch the films.")
        print("Now try a real one: stdetect scan movie.mp4 --top 20")
