"""What a teacher is asked, and how its answers reach the readers."""

import gzip
import json
import random
import zlib

import numpy as np
import pytest

from windvane.models.training.corpora import is_held_out
from windvane.models.training.examples import CLASSES, Example
from windvane.models.training.teaching.answers import Answered
from windvane.models.training.teaching.labelled import read_labelled
from windvane.models.training.teaching.material import RUNNING, Material
from windvane.models.training.teaching.questions import QuestionMaker
from windvane.models.training.teaching.splicing import spliced


def sure_of(*classes):
    return np.array([[0 if name == one else 255 for name in CLASSES] for one in classes], np.uint8)


def test_labels_find_their_text_by_its_checksum(tmp_path):
    text = "It rained. Wu lost."
    (tmp_path / "rows.gz").write_bytes(gzip.compress(json.dumps({"text": text}).encode()))
    label = "11\t19\t11\t13\tneutral\tbad\tspeaker"
    lines = [f"{zlib.crc32(one.encode()):08x}\t{label}\n" for one in (text, "?")]
    (tmp_path / "labels.tsv").write_text("".join(lines))
    [row] = read_labelled(tmp_path / "labels.tsv", [tmp_path / "rows.gz"])
    assert row.example() == Example("Wu lost.", target="Wu", label="neutral", finer="bad news")


@pytest.mark.parametrize(
    ("language", "text", "target", "outside"),
    [
        ("en", "people say that Corvid is slow to answer", "Corvid", "quartz " * 9),
        ("zh", "大家都说晨光的客服回复很慢", "晨光", "石英" * 9),
    ],
)
def test_a_splice_keeps_its_target_and_loses_its_label(language, text, target, outside):
    example = Example(text, target=target, label="negative")
    made = list(spliced([example], [[outside]], 200, language, random.Random(0)))
    assert all(target in one.text and one.target == target and not one.label for one in made)
    assert 30 < sum(outside[:2] in one.text for one in made) < 90


def test_bad_news_counts_in_a_headline_but_is_no_opinion():
    answers = {RUNNING: sure_of("negative", "bad news", "neutral", "good news")}
    taught = Answered([Example("")] * 4, answers)
    assert taught.polarities().argmax(axis=1).tolist() == [0, 0, 1, 2]
    assert taught.opinions().argmax(axis=1).tolist() == [0, 1, 1, 1]
    assert not taught.ratings().any()


def test_a_rows_own_stars_are_mixed_with_the_teachers():
    taught = Answered([Example("", stars=1)], {"stars/mine": sure_of("positive")})
    assert taught.ratings()[0] == pytest.approx([0.35, 0, 0, 0, 0.65], abs=1e-6)


def test_questions_repeat_by_their_seed_and_leave_out_what_is_held_out():
    sentences = [f"Critics said that Wu missed the vote on day {n}." for n in range(200)]
    corpora = {
        "stars/mine": [Example("The soup was cold. We left early.", stars=1)],
        "polarity/unsigned": [Example("Good soup, hot too", label="positive")],
        RUNNING: [Example("Wu spoke at noon.", target="Wu", label="neutral")],
    }
    material = Material(corpora, {}, [" ".join(sentences)], one_in=4)
    sets, again = (dict(QuestionMaker(material, "en", 1, 0).sets()) for _ in range(2))
    assert sets == again
    asked = {example.text for example in sets["news"].examples if example.target == "Wu"}
    assert asked == {text for text in sentences if not is_held_out(Example(text), 4)}
    assert sets["sentences/stars/mine"].manners == ["stars/mine"]
    assert "spliced/polarity/unsigned" not in sets  # its teacher would never say neutral
