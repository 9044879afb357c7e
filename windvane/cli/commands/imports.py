"""`windvane imports`."""

import time
from typing import Annotated, Any

import typer

from windvane.cli.listings import list_by_default, the_one
from windvane.cli.options.common import UrlOption
from windvane.defaults import DEFAULT_URL

app = typer.Typer(name="imports", help="List the files that were fed, and undo one.")

_COUNTS = ("new", "set_apart", "edited", "known", "rejected", "pending")
_UNDONE = {
    "removed": "removed",
    "restored": "put back as they were",
    "kept": "left, as others hold them too",
    "edited_since": "left, as they have been edited since",
}


@app.command("list")
def list_imports(url: UrlOption = DEFAULT_URL) -> None:
    """The latest first, with what became of their rows; JSON Lines when piped."""
    from windvane.cli.output.terminal import print_listing
    from windvane.connection import Connection

    with Connection(url, "read") as connection:
        receipts = connection.call("GET", "/api/imports")
    print_listing(receipts, ["Id", "Time (UTC)", "File", "Source", "State", "Rows"], _cells)


list_by_default(app, list_imports)


@app.command()
def undo(
    id: Annotated[str, typer.Argument(help="The import's id, or its first characters.")],
    url: UrlOption = DEFAULT_URL,
) -> None:
    """Take out what an import added, and put back what it replaced."""
    from windvane.connection import Connection, escaped

    with Connection(url, "admin", patience=120) as connection:
        found = the_one(connection.call("GET", "/api/imports"), id, "imports")
        path = f"/api/imports/{escaped(found['id'])}"
        receipt = connection.call("DELETE", path)
        if receipt["state"] != "undone":
            typer.echo("This takes a while, and goes on if you press Ctrl-C.", err=True)
        while receipt["state"] != "undone":
            time.sleep(1)
            receipt = connection.call("GET", path)
    counts = receipt["undone"]
    told = (f"{counts[key]:,} {what}" for key, what in _UNDONE.items() if counts[key])
    print(", ".join(told) or "nothing of it was left")


def _cells(receipt: dict[str, Any]) -> list[str]:
    counts = (f"{receipt[key]:,} {key.replace('_', ' ')}" for key in _COUNTS if receipt[key])
    named = receipt["name"], receipt["source"], receipt["state"]
    return [receipt["id"][:8], receipt["time"][:16].replace("T", " "), *named, ", ".join(counts)]
