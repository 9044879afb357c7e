"""Builds the careful reader of one language from a data folder."""

import zlib
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from windvane.models.analyser import Analyser
from windvane.models.careful.pieces import Splitter
from windvane.models.careful.reader import careful_folder
from windvane.models.text.words import Indices
from windvane.models.training.careful.course import course
from windvane.models.training.careful.export import export
from windvane.models.training.careful.fitting import fit
from windvane.models.training.careful.network import Network
from windvane.models.training.careful.rows import RowMaker, Rows
from windvane.models.training.careful.vocabulary import kept_pieces
from windvane.models.training.corpora import is_news
from windvane.models.training.device import DEVICE
from windvane.models.training.measures import measure
from windvane.models.training.recipe import Recipe
from windvane.models.training.sequences import sights
from windvane.models.training.teaching.asking import SMALL, answered
from windvane.models.training.teaching.material import Material, read_material

_LAYERS = {"en": 8, "zh": 12}
"""English reads as well with 8 of its encoder's 12, and half as fast again."""


def build_careful(recipe: Recipe, language: str, out: Path) -> None:
    material, kept = read_material(recipe, language), kept_pieces(SMALL[language])
    rows, order = _rows(material, language, Splitter(kept.tokeniser), recipe)
    checksum = zlib.crc32(rows.sequences.columns.tobytes() + rows.chances[order].tobytes())
    network = Network(SMALL[language], kept.ids, _LAYERS[language]).to(DEVICE)
    checkpoint = recipe.cache / f"careful-{checksum:08x}.pt"
    fit(network, rows, order, kept.unknown, checkpoint, recipe)
    export(network.cpu(), kept.tokeniser, careful_folder(out, language))
    checkpoint.unlink()

    analyser = Analyser.load(out)
    for name in filter(is_news, material.held_out):
        examples = [replace(example, kind="news") for example in material.held_out[name]]
        recipe.progress(f"{name}: {measure(analyser, examples)[0]}")


def _rows(
    material: Material, language: str, splitter: Splitter, recipe: Recipe
) -> tuple[Rows, Indices]:
    """And the order in which they are seen."""
    maker, parts, passes = RowMaker(recipe.data, language, splitter), [], []
    sets = answered(material, language, recipe)
    for unit in course(sets, material.train, language, recipe.seed):
        if unit.chances.any():  # a data folder may lack the sets that it is made from
            parts.append(maker.rows(unit.examples, unit.chances, unit.excerpts))
            passes.append(np.full(len(parts[-1].chances), unit.passes * recipe.effort**0.5))
    return Rows.joined(parts), sights(np.concatenate(passes), np.random.default_rng(recipe.seed))
