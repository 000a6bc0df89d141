import time
from pathlib import Path
from typing import Annotated

import typer

from stdetect.cli import display
from stdetect.errors import InputError

index = typer.Typer(help="List or clear what is kept of scanned films.", rich_markup_mode=None)


@index.callback(invoke_without_command=True)
def by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_films()


@index.command("list")
def list_films() -> None:
    """Show the indexed films, the most recently used first."""
    from stdetect.index.folder import Index

    kept = Index()
    entries = kept.entries()
    films = [entry for entry in reversed(entries) if entry.location.is_dir()]
    rows = [["size", "last used", "video"]]
    for film in films:
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(film.used))
        rows.append([f"{film.size / 1e6:.1f} MB", used, display.printable(film.video or "unknown")])
    if films:
        display.show_table(rows, "><<")
    size = sum(entry.size for entry in entries)
    print(f"{display.counted(len(films), 'film')}, {size / 1e9:.2f} of {kept.limit / 1e9:g} GB, in {kept.folder}")


@index.command()
def clear(
    videos: Annotated[list[Path] | None, typer.Argument(metavar="VIDEO", help="Only these films.")] = None,
) -> None:
    """Remove the index of all films, or of some. Films, models and files of hits are not touched."""
    from stdetect.index.folder import Index
    from stdetect.index.identity import content_digest

    kept = Index()
    entries = kept.entries()
    chosen = [] if videos else entries
    for video in videos or ():
        content = content_digest(video, kept) if video.is_file() else None
        named = str(video.absolute())
        its = [entry for entry in entries if entry.content == content or entry.video == named]
        if not its:
            raise InputError(f"{video}: is not in the index")
        chosen += [entry for entry in its if entry not in chosen]
    films = sum(entry.location.is_dir() for entry in chosen)
    kept.remove(chosen)
    print(f"Cleared {display.counted(films, 'film')}, {sum(entry.size for entry in chosen) / 1e6:.1f} MB.")
