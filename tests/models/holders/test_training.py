import numpy as np
import pytest

from windvane.models.holders.finder import HolderFinder
from windvane.models.holders.tagger import Tag
from windvane.models.holders.training.examples import made_up
from windvane.models.holders.training.labels import label
from windvane.models.text.tokens import tokenise

ARTICLE = {
    "text": "Ana Wu, who chairs the council, also said the dam is safe.",
    "attributions": [
        {"holder": "Ana Wu", "holder_spans": [[0, 31]], "cue_spans": [[32, 41]]},
        {"content_spans": [[42, 57]]},
    ],
}
REVIEWS = ["It boils the water quickly. This lid is also flimsy and it is also loud."] * 40


def test_a_label_is_the_name_alone():
    labelled = label([ARTICLE], REVIEWS[:1], [])
    words = np.array(labelled.tokens.words)
    assert words[labelled.tags[:, Tag.HOLDER] > 0].tolist() == ["ana", "wu"]
    assert words[labelled.tags[:, Tag.CONTENT] > 0].tolist() == ["the", "dam", "is", "safe"]


def test_each_word_of_a_cue_points_at_the_name():
    labelled = label([ARTICLE], [], [], ["Bo Lin said so."])
    [cue] = labelled.holders.any(axis=1).nonzero()
    assert [labelled.tokens.words[token] for token in cue] == ["also", "said"]
    assert (labelled.holders[cue] + cue[:, None]).tolist() == [[0, 2], [0, 2]]
    assert labelled.unlabelled.tolist() == [1]


def test_made_up_examples_are_seeded_and_labelled_in_place():
    examples = made_up([ARTICLE], REVIEWS, 50, seed=1)
    assert examples == made_up([ARTICLE], REVIEWS, 50, seed=1)
    for example in examples:
        [[start, end]] = example["attributions"][-1]["holder_spans"]
        assert example["text"][start:end] == "Ana Wu"


@pytest.mark.torch
@pytest.mark.parametrize("news", [False, True])
def test_either_trained_tagger_finds_a_holder(news):
    from windvane.models.holders.training.build import fit, prepared

    def vectors(words):
        return np.random.default_rng(0).normal(size=(len(words), 16)).astype(np.float32)

    arrays = fit(prepared([ARTICLE] * 300, REVIEWS, [], 0), vectors, ["dam"], 0)
    finder = HolderFinder(arrays)
    texts = ["Ana Wu insists that the kettle boils water quickly."]
    [[found]] = finder.find(texts, tokenise(texts), ["en"], np.array([news])).values()
    assert (found.name, found.holder.operator) == ("Ana Wu", "insists")
