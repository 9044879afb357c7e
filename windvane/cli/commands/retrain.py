"""`windvane retrain`."""

import sys
from enum import StrEnum
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from windvane.models.errors import InputError

app = typer.Typer()


class Part(StrEnum):
    EN = "en"
    ZH = "zh"
    CAREFUL_EN = "careful-en"
    CAREFUL_ZH = "careful-zh"
    HOLDERS = "holders"
    PAPER = "paper"
    THEMES = "themes"


_STAGES = (
    (Part.CAREFUL_EN, Part.CAREFUL_ZH, Part.HOLDERS),
    (Part.EN, Part.ZH),
    (Part.PAPER,),
    (Part.THEMES,),
)
"""Each needs what those before it build."""


@app.command()
def retrain(
    data: Annotated[
        Path,
        typer.Argument(help="Laid out as in docs/models.md.", exists=True, file_okay=False),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="A folder for --model.", show_default="replaces the shipped models"),
    ] = None,
    only: Annotated[list[Part] | None, typer.Option(help="Builds just this part.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same models.")] = 0,
    effort: Annotated[
        float, typer.Option(min=0.01, help="Multiplies the network's passes over the data.")
    ] = 1,
    validate: Annotated[
        bool, typer.Option(help="Holds out a fifth of the labelled rows, and reports on them.")
    ] = False,
    cache: Annotated[
        Path | None, typer.Option(help="Keeps word vectors and checkpoints for the next run.")
    ] = None,
) -> None:
    """Build the shipped models from nothing. To fit them to your own domain, use `train`."""
    from joblib import Parallel, delayed

    from windvane.models.arrays import SHIPPED

    parts = [part for part in Part if not only or part in only]
    if out and not only:  # --model does not reach themes and tags
        parts.remove(Part.THEMES)
    encoded = {*parts} - {Part.PAPER}
    if encoded and not all(map(find_spec, ["onnx", "torch", "transformers"])):
        raise InputError("retraining needs the `train` extra: in a clone, pip install '.[train]'")
    out = out or SHIPPED
    out.mkdir(parents=True, exist_ok=True)
    build = partial(_build, data, out, seed, effort, validate, cache)
    for stage in _STAGES:
        jobs = [delayed(build)(part) for part in stage if part in parts]
        Parallel(n_jobs=2 if len(jobs) > 1 else 1)(jobs)
    print(f"wrote {out}", file=sys.stderr)


def _build(
    data: Path, out: Path, seed: int, effort: float, validate: bool, cache: Path | None, part: Part
) -> None:
    from windvane.models.holders.training.build import train_holders
    from windvane.models.loading import holders_file
    from windvane.models.paper import shipped

    def progress(message: str) -> None:
        print(f"{part}: {message}", file=sys.stderr)

    progress("training")
    if part == Part.HOLDERS:
        train_holders(data, holders_file(out).parent, seed)
    elif part == Part.PAPER:
        shipped.build(data, out, seed)
    elif part == Part.THEMES:
        from windvane.models.themes.training.build import build_themes

        build_themes(data, out, seed, cache)
    elif part in (Part.CAREFUL_EN, Part.CAREFUL_ZH):
        from windvane.models.training.careful.build import build_careful

        language = part.removeprefix("careful-")
        build_careful(data, out, language, seed=seed, effort=effort, cache=cache, progress=progress)
    else:
        from windvane.models.training.retrain import retrain as build

        build(
            data,
            out,
            part.value,
            seed=seed,
            effort=effort,
            validate=validate,
            cache=cache,
            progress=progress,
        )
