"""Builds the fast model of one language from a data folder."""

from pathlib import Path

import numpy as np

from windvane.models.analyser import Analyser
from windvane.models.arrays import pack_words, write_arrays
from windvane.models.default import DefaultMethod
from windvane.models.fast.model import FORMAT, model_file
from windvane.models.scoring.subjectivity import subjectivity_file
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.training.corpora import TASKS, read_lexicons
from windvane.models.training.derived import derived_lessons
from windvane.models.training.fitting import fit
from windvane.models.training.lessons import LessonMaker
from windvane.models.training.measures import in_language, measure
from windvane.models.training.recipe import Recipe
from windvane.models.training.stars import fit_stars
from windvane.models.training.subjectivity import subjectivity_corpus, train_subjectivity
from windvane.models.training.teaching.asking import answered
from windvane.models.training.teaching.material import read_material
from windvane.models.training.vectors import pretrained_vectors
from windvane.models.training.word_table import choose_words, with_star_statistics, word_table

_WEAKLY_LABELLED = "targets/finance_negative"
"""Its `neutral` means only not negative."""


def build_fast(recipe: Recipe, language: str, out: Path) -> None:
    material = read_material(recipe, language)
    sets = answered(material, language, recipe)
    train, held_out = (
        {n: rows for n, rows in corpora.items() if n.startswith(TASKS) and n != _WEAKLY_LABELLED}
        for corpora in (material.train, material.held_out)
    )
    subjective, objective = subjectivity_corpus(recipe.data, language, recipe.seed)
    bayes = train_subjectivity(subjective, objective, train, recipe.seed)

    recipe.progress("word vectors")
    lexicons = read_lexicons(recipe.data, language)
    words = choose_words(train, language, [word for lexicon in lexicons for word in lexicon])
    table = word_table(words, pretrained_vectors(words, language, recipe.cache), lexicons)
    maker = LessonMaker(language, Vocabulary(table.words), bayes)
    lessons = {
        name: maker.taught(taught)
        for name, taught in sets.items()
        if name != _WEAKLY_LABELLED and "intents/" not in name
    }
    table = with_star_statistics(table, [lessons[name] for name in train])
    lessons |= derived_lessons(maker, train, lexicons, objective, recipe.seed)
    arrays = fit(lessons, table, language, recipe).arrays() | {
        "format": np.array(FORMAT),
        "vocabulary": pack_words(table.words),
        "adjustments": np.zeros(2 * len(table.known), np.float32),
    }

    recipe.progress("SVR")
    arrays |= fit_stars(arrays, train, held_out, language, bayes, recipe.seed)
    write_arrays(model_file(out, language), arrays, compress=False)  # for a quick start
    bayes.save(subjectivity_file(out, language))
    analyser = Analyser(DefaultMethod({language: arrays}, "new"), {language: bayes})
    for name, examples in held_out.items():
        for figure in measure(analyser, in_language(examples, language)):
            recipe.progress(f"{name}: {figure}")
