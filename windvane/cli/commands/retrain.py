"""`windvane retrain`."""

import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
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
    seed: Annotated[
        int, typer.Option(min=0, help="On a CPU, the same seed gives the same models.")
    ] = 0,
    effort: Annotated[
        float | None,
        typer.Option(min=0.001, help="Scales the training.", show_default="1 on a GPU, or 0.05"),
    ] = None,
    validate: Annotated[
        bool, typer.Option(help="Holds out a quarter of the rows, not a sixteenth.")
    ] = False,
    cache: Annotated[
        Path | None,
        typer.Option(help="Keeps the teachers' answers and checkpoints for the next run."),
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
    with TemporaryDirectory() as temporary:
        recipe = Recipe(data, cache or Path(temporary), seed, validate=validate)
        recipe.cache.mkdir(parents=True, exist_ok=True)
        for stage in _STAGES:
            jobs = [delayed(_build)(part, recipe, effort, out) for part in stage if part in parts]
            Parallel(n_jobs=2 if len(jobs) > 1 else 1)(jobs)
    print(f"wrote {out}", file=sys.stderr)


def _build(part: Part, recipe: Recipe, effort: float | None, out: Path) -> None:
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
    from windvane.models.training.careful.build import build_careful
    from windvane.models.training.device import ON_GPU
    from windvane.models.training.retrain import build_fast

    recipe = recipe._replace(effort=effort or (1 if ON_GPU else _EFFORT_ON_CPU), progress=progress)
    if part == Part.HOLDERS:
        train_holders(recipe.data, holders_file(out).parent, recipe.seed)
    elif part == Part.THEMES:
        build_themes(recipe, out)
    elif part in (Part.EN, Part.ZH):
        build_fast(recipe, part.value, out)
    else:
        build_careful(recipe, part.removeprefix("careful-"), out)
