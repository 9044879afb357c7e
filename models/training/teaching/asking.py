"""Puts all the questions of a language to its teacher. Answers are kept, and asked for once."""

import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np

from windvane.models.arrays import read_arrays, write_arrays
from windvane.models.training.corpora import Corpora
from windvane.models.training.device import ON_GPU, prepare_training
from windvane.models.training.measures import teacher_figure
from windvane.models.training.recipe import Recipe
from windvane.models.training.teaching.answers import STEPS_A_LOGIT, Answered
from windvane.models.training.teaching.material import Material
from windvane.models.training.teaching.questions import QuestionMaker, Questions
from windvane.models.training.teaching.teacher import Teacher

LARGE = {"en": "FacebookAI/roberta-large", "zh": "FacebookAI/xlm-roberta-large"}
SMALL = {
    "en": "intfloat/e5-small-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
"""The careful readers' own. Without a GPU they teach too: the large ones would take days."""
TEACHERS = LARGE if ON_GPU else SMALL


def answered(material: Material, language: str, recipe: Recipe) -> dict[str, Answered]:
    """The labelled corpora under their own names, and the sets that are made from them."""
    course = _checksum([TEACHERS[language], recipe.seed, recipe.effort, material.train])
    sets = dict(QuestionMaker(material, language, recipe.effort, recipe.seed).sets())
    paths = {
        name: recipe.cache / f"answers-{language}-{course}-{_checksum(questions)}.npz"
        for name, questions in sets.items()
    }
    if missing := {path: sets[name] for name, path in paths.items() if not path.exists()}:
        prepare_training(recipe.seed)
        checkpoint = recipe.cache / f"teacher-{language}-{course}.pt"
        teacher = Teacher(TEACHERS[language], list(material.train), language)
        teacher.fit(material.train, recipe, checkpoint)
        _report(teacher, material.held_out, recipe)
        _ask(teacher, missing, recipe)
        checkpoint.unlink()
    prepare_training(recipe.seed)  # what follows is the same whether or not the teacher ran
    return {
        name: Answered(examples, dict(zip(manners, read_arrays(paths[name])["steps"], strict=True)))
        for name, (examples, manners) in sets.items()
    }


def _ask(teacher: Teacher, sets: dict[Path, Questions], recipe: Recipe) -> None:
    with ThreadPoolExecutor(1) as thread:  # it tokenises the next set meanwhile
        tokenised = thread.map(teacher.sequences, [examples for examples, _ in sets.values()])
        for number, (path, sequences) in enumerate(zip(sets, tokenised, strict=True), 1):
            steps = -STEPS_A_LOGIT * teacher.answers(sequences, sets[path].manners)
            write_arrays(path, {"steps": steps.round().clip(0, 255).astype(np.uint8)})
            recipe.progress(f"the teacher has labelled {number} of {len(sets)} sets")


def _report(teacher: Teacher, held_out: Corpora, recipe: Recipe) -> None:
    for name, examples in held_out.items():
        [logits] = teacher.answers(teacher.sequences(examples), [name])
        recipe.progress(f"the teacher on {name}: {teacher_figure(examples, np.exp(logits))}")


def _checksum(content: Sequence[object]) -> str:
    return f"{zlib.crc32(msgspec.msgpack.encode(content)):08x}"
