import gzip
import json
import random

import numpy as np
import pytest

from windvane.models.errors import InputError
from windvane.models.fast.inputs import FLAGS, UNKNOWN
from windvane.models.fast.network import Network
from windvane.models.fast.verdict import NEUTRAL_BAND
from windvane.models.scoring.places import Place
from windvane.models.scoring.subjectivity import NaiveBayes
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.training.corpora import is_news, read_corpora
from windvane.models.training.examples import Example
from windvane.models.training.lessons import LessonMaker
from windvane.models.training.patterns import pattern_examples
from windvane.models.training.recipe import Recipe
from windvane.models.training.word_table import choose_words, word_table

BAYES = NaiveBayes.fit(["good"], ["box"])


def test_only_training_files_are_read(tmp_path):
    folder = tmp_path / "stars" / "en"
    folder.mkdir(parents=True)
    with pytest.raises(InputError, match=r"holds no \*\.train\.jsonl\.gz"):
        read_corpora(tmp_path, "en")
    for side, text in [("train", "I do n't like it"), ("test", "secret")]:
        row = json.dumps({"text": text, "stars": 2})
        (folder / f"mine.{side}.jsonl.gz").write_bytes(gzip.compress(row.encode()))
    assert read_corpora(tmp_path, "en") == {"stars/mine": [Example("I don't like it", stars=2)]}


@pytest.mark.parametrize(
    ("task", "row", "cause"),
    [
        ("stars", {"stars": 10}, "<= 5"),
        ("polarity", {"label": "mixed"}, "mixed"),
        ("targets", {"label": "neutral"}, "target"),
    ],
)
def test_a_wrong_row_is_refused_with_its_file_and_cause(tmp_path, task, row, cause):
    (tmp_path / task / "en").mkdir(parents=True)
    line = json.dumps({"text": "Fine", **row}).encode()
    (tmp_path / task / "en/mine.train.jsonl.gz").write_bytes(gzip.compress(line))
    with pytest.raises(InputError, match=rf"mine\.train.*{cause}"):
        read_corpora(tmp_path, "en")


def test_a_set_is_news_by_a_whole_word_of_its_name():
    names = ["targets/stance_weibo", "polarity/roadside_assistance", "stars/finance_apps"]
    assert list(map(is_news, names)) == [True, False, False]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_pattern_fills_and_names_its_target(language):
    for example, _ in pattern_examples(language, ["Corvid", "Wren"], 3000, random.Random(0)):
        assert "{" not in example.text
        assert (example.target or "").lower() in example.text.lower()


def test_tokens_know_their_place_toward_the_target():
    maker = LessonMaker("en", Vocabulary(UNKNOWN), BAYES)
    examples = [
        Example("Ana Wu spoke. Rain fell. Wu left", target="Ana Wu"),
        Example("Rain", target="Bo"),
    ]
    mention, away, after = Place.MENTION, Place.OTHER_SENTENCE, len(Place)
    assert (maker.inputs(examples).styles >> FLAGS).tolist() == [
        *[mention, mention, after, after + 2, away, away, away, mention, after],
        Place.NEVER_MENTIONED,
    ]


def small_table(examples):
    words = choose_words({"polarity/made": list(examples)}, "en", [])
    vectors = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32)
    table = word_table(words, vectors, [{"good": 0.5}])
    return table, LessonMaker("en", Vocabulary(table.words), BAYES)


def test_a_lesson_keeps_stars_between_ratings_and_tells_no_label_from_neutral():
    examples = [Example("Fine", stars=3.25), Example("A box", label="neutral"), Example("")]
    lesson = LessonMaker("en", Vocabulary(UNKNOWN), BAYES).lesson(examples)
    np.testing.assert_equal([lesson.stars, lesson.signs], [[3.25, np.nan], [np.nan, 0]])


@pytest.mark.torch
def test_the_likeliest_polarity_in_training_is_that_of_the_sum():
    import torch

    from windvane.models.training.losses import polarity_logits
    from windvane.models.training.torch_network import Reading

    torch.manual_seed(0)
    totals, sureness = torch.randn(2, 1000)
    logits = polarity_logits(Reading(None, None, sureness, 1 + 50 * torch.rand(1000), None), totals)
    assert torch.equal(logits.argmax(1) - 1.0, totals.sign() * (totals.abs() > NEUTRAL_BAND))


@pytest.mark.torch
def test_an_exported_network_scores_its_labels_and_agrees_with_its_twin(tmp_path, monkeypatch):
    import torch

    from windvane.models.training import fitting

    torch.manual_seed(0)
    made = pattern_examples("en", ["Corvid", "Wren"], 3000, random.Random(0))
    examples, scores = zip(*[pair for pair in made if pair[0].target], strict=True)
    table, maker = small_table(examples)
    lesson = maker.lesson(examples, scores)
    monkeypatch.setattr(fitting, "_STEP_TOKENS", 1000)
    twin = fitting.fit({"made": lesson}, table, "en", Recipe(tmp_path, tmp_path, effort=30))

    word_scores, stars = Network(twin.arrays()).read(lesson.inputs)
    totals = np.add.reduceat(word_scores, lesson.inputs.bounds[:-1])
    assert np.corrcoef(totals, scores)[0, 1] > 0.9
    chances = twin(lesson.inputs).star_logits.softmax(1).detach().numpy()
    assert stars == pytest.approx(chances @ np.arange(1, 6), abs=0.1)
