"""The one entry point of `windvane retrain --only themes`."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from windvane.models.arrays import LANGUAGES, write_arrays
from windvane.models.themes.tags import tags_file
from windvane.models.themes.training.corpus import choose_sentences, choose_words, read_corpus
from windvane.models.themes.training.distil import distilled
from windvane.models.themes.training.table import word_table
from windvane.models.themes.training.tagging import fit_tags, read_lessons
from windvane.models.themes.training.teacher import encoded
from windvane.models.themes.vectors import vectors_file
from windvane.models.training.recipe import Recipe
from windvane.models.training.teaching.asking import answered
from windvane.models.training.teaching.material import read_material

_DIMENSIONS = 160


def build_themes(recipe: Recipe, out: Path) -> None:
    data, seed = recipe.data, recipe.seed
    threadpool_limits(1)  # so that the result does not depend on the number of cores
    for language in LANGUAGES:
        corpus = read_corpus(data, language, seed)
        words = choose_words(corpus.tokens, language)
        sentences = choose_sentences(corpus, words, language, seed)
        alone, targets = (encoded(texts, language, recipe.cache) for texts in (words, sentences))
        vectors = distilled(words, alone, sentences, targets, _DIMENSIONS)
        table = word_table(words, vectors, corpus.tokens, language)
        write_arrays(vectors_file(out, language), table)
        material = read_material(recipe, language)
        taught = answered(material, language, recipe) if "intents/clap" in material.train else {}
        tags = fit_tags(read_lessons(data, language, taught, seed), table, language)
        write_arrays(tags_file(out, language), tags)
