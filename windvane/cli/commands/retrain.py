"""`windvane retrain`."""

import sys
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from windvane.models.errors import InputError
from windvane.models.training.recipe import Recipe

app = typer.Typer()

_EFFORT_ON_CPU = 0.05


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
"""A language's parts share its teacher's answers, so they never run side by side. The last two
stages analyse with the new readers."""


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
    seed: Annotated[
        int, typer.Option(min=0, help="On a CPU, the same seed gives the same models.")
    ] = 0,
    effort: Annotated[
        float | None,
        typer.Option(
            min=0.001, help="Scales the readers' training.", show_default="1 on a GPU, or 0.05"
        ),
    ] = None,
    validate: Annotated[
        bool, typer.Option(help="Holds out a quarter of the rows, not a sixteenth.")
    ] = False,
    cache: Annotated[
        Path | None,
        typer.Option(help="Keeps answers and checkpoints.", show_default="your cache folder"),
    ] = None,
) -> None:
    """Build the shipped models from nothing. To fit them to your own domain, use `train`."""
    from joblib import Parallel, delayed
    from platformdirs import user_cache_path

    from windvane.models.arrays import SHIPPED

    parts = [part for part in Part if not only or part in only]
    if out and not only:  # --model does not reach themes and tags
        parts.remove(Part.THEMES)
    encoded = {*parts} - {Part.PAPER}
    if encoded and not all(map(find_spec, ["onnx", "torch", "transformers"])):
        raise InputError("retraining needs the `train` extra: in a clone, pip install '.[train]'")
    on_gpu = bool(encoded) and import_module("windvane.models.training.device").ON_GPU
    if encoded - {Part.HOLDERS} and not (on_gpu or out or effort):
        raise InputError(
            "there is no GPU, so the new models would be weaker than the shipped ones that they "
            "replace: give --out, or --effort to replace them all the same"
        )
    out, cache = out or SHIPPED, cache or user_cache_path("windvane") / "training"
    for folder in (out, cache):
        folder.mkdir(parents=True, exist_ok=True)
    recipe = Recipe(data, cache, seed, effort or (1 if on_gpu else _EFFORT_ON_CPU), validate)
    print(f"on the {'GPU' if on_gpu else 'CPU'}, at effort {recipe.effort}", file=sys.stderr)
    for stage in _STAGES:
        jobs = [delayed(_build)(part, recipe, out) for part in stage if part in parts]
        Parallel(n_jobs=2 if len(jobs) > 1 and not on_gpu else 1)(jobs)
    print(f"wrote {out}", file=sys.stderr)


def _build(part: Part, recipe: Recipe, out: Path) -> None:
    from windvane.models.paper import shipped

    def progress(message: str) -> None:
        print(f"{part}: {message}", file=sys.stderr)

    progress("training")
    if part == Part.PAPER:  # which needs no `train` extra
        shipped.build(recipe.data, out, recipe.seed)
        return

    from windvane.models.holders.training.build import train_holders
    from windvane.models.loading import holders_file
    from windvane.models.themes.training.build import build_themes
    from windvane.models.training.build import build_fast
    from windvane.models.training.careful.build import build_careful

    recipe = recipe._replace(progress=progress)
    if part == Part.HOLDERS:
        train_holders(recipe.data, holders_file(out).parent, recipe.seed)
    elif part == Part.THEMES:
        build_themes(recipe, out)
    elif part in (Part.EN, Part.ZH):
        build_fast(recipe, part.value, out)
    else:
        build_careful(recipe, part.removeprefix("careful-"), out)
