"""What holds of every analysis, under either method."""

import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windvane.models.analyser import Analyser
from windvane.models.default import DefaultMethod
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic

TOPICS = Matcher(
    [
        Topic("acme", concepts=["Acme", "星河"], holders={"Ana Wu": 2.5}),
        Topic("against the dam", concepts=["dam", "水库"], anti=True),
        Topic("kettle", items=["kettle"]),
    ]
)
ENGLISH = [
    *["Acme", "the dam", "it", "is", "not", "very", "good", "awful", "lovely", "broke", "but", "I"],
    *["Ana Wu said", "amazzzing", "3.5", ".", ".", ",", "!", '"', "\n", "<br>", "&amp;", "😡", "❤️"],
]
CHINESE = [
    *[
        "星河",
        "水庫",
        "它",
        "該公司",
        "很",
        "不",
        "好",
        "糟糕",
        "满意",
        "坏了",
        "但是",
        "王先生表示",
    ],
    *["。", "。", "，", "！", "「", "」", " ", "\n", "👍", "ok"],
]
TEXTS = st.one_of(
    st.lists(st.sampled_from(ENGLISH), max_size=40).map(" ".join),
    st.lists(st.sampled_from(CHINESE), max_size=40).map("".join),
    st.text(st.characters(codec="utf-8"), max_size=30),
)
DOCUMENTS = st.builds(
    Document,
    text=TEXTS,
    title=st.none() | TEXTS,
    kind=st.sampled_from(["review", "review", "news"]),
    item=st.sampled_from([None, "kettle"]),
    target=st.sampled_from([None, None, "acme", "Borealis", "?"]),
)


@pytest.fixture(scope="module", params=["default", "paper"])
def either(request, analyser):
    return analyser if request.param == "default" else Analyser.load(method="paper")


def one(analyser, text, topics=(), **fields):
    return analyser.analyse([Document(text, **fields)], Matcher(topics), explain=True)[0]


def total(parts):
    return pytest.approx(sum(part.score for part in parts), abs=2e-6)


def agrees(polarity, score, analysis):
    band = max(0.25, DefaultMethod.bands_a_passage[score > 0] * len(analysis.sentences))
    return {"positive": score > 0, "negative": score < 0, "neutral": abs(score) <= band}[polarity]


@settings(max_examples=60)
@given(st.lists(DOCUMENTS, max_size=5))
def test_words_sum_to_passages_and_passages_to_opinions(either, documents):
    for analysis in either.analyse(documents, TOPICS, explain=True):
        if analysis.polarity is None:
            assert (analysis.sp_score, analysis.opinion_score) == (None, None)
            continue
        assert 1 <= analysis.sp_score <= 5
        assert 0 <= analysis.subjectivity <= 1
        assert analysis.opinion_score == total(analysis.sentences)
        assert agrees(analysis.polarity, analysis.opinion_score, analysis)
        for sentence in analysis.sentences:
            assert sentence.score == total(sentence.words)
        for opinion in analysis.opinions:
            assert opinion.score == total(opinion.evidence)
            assert agrees(opinion.polarity, opinion.score, analysis)
            for passage in opinion.evidence:
                weight = 2.5 if (opinion.topic, passage.holder) == ("acme", "Ana Wu") else 1
                assert passage.score / weight == total(passage.words)
                assert (passage.stance == "supportive") == (passage.score > 0)


@settings(max_examples=60)
@given(DOCUMENTS)
def test_every_span_lies_in_its_sentence_and_its_text(either, document):
    [analysis] = either.analyse([document], TOPICS, explain=True)
    sentences = {(s.in_title, s.start, s.end) for s in analysis.sentences}
    evidence = [passage for opinion in analysis.opinions for passage in opinion.evidence]
    for passage in [*analysis.sentences, *evidence]:
        text = document.title if passage.in_title else document.text
        assert (passage.in_title, passage.start, passage.end) in sentences
        assert 0 <= passage.start < passage.end <= len(text)
        assert all(passage.start <= w.start < w.end <= passage.end for w in passage.words)


@settings(max_examples=60)
@given(st.lists(DOCUMENTS, min_size=2, max_size=6))
def test_no_text_leaks_into_its_neighbours(analyser, documents):
    alone = [analyser.analyse([document], TOPICS, explain=True)[0] for document in documents]
    assert analyser.analyse(documents, TOPICS, explain=True) == alone


def test_an_analysis_is_the_same_to_the_last_bit_in_any_batch_or_thread(either):
    chance = random.Random(1)
    documents = [
        Document(
            joint.join(chance.choices(words, k=chance.choice([1, 5, 30, 400]))),
            target=chance.choice([None, "Borealis"]),
        )
        for words, joint in [(ENGLISH, " "), (CHINESE, "")] * 150
    ]
    together = either.analyse(documents, TOPICS, explain=True)
    assert either.analyse(documents[::-1], TOPICS, explain=True) == together[::-1]
    cuts = [0, *range(1, 20), 23, 30, 47, 110, 300]
    with ThreadPoolExecutor(3) as pool:
        parts = pool.map(
            lambda a, b: either.analyse(documents[a:b], TOPICS, explain=True), cuts, cuts[1:]
        )
    assert [analysis for part in parts for analysis in part] == together


@pytest.mark.parametrize("word", ["good Acme ", "星河不好"])
def test_a_megabyte_with_no_punctuation_needs_little_memory(analyser, word):
    one(analyser, word)
    text = word * (1_000_000 // len(word.encode()))
    tracemalloc.start()
    try:
        [analysis] = analyser.analyse([Document(text)], TOPICS)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert analysis.sentences[-1].end == len(text.rstrip())
    assert peak < 150e6


@pytest.mark.parametrize(
    "text", ["", " \n", "?!", "<p></p>", "https://example.com/great", "とても良い商品です"]
)
def test_nothing_to_read_is_unscored(analyser, text):
    analysis = one(analyser, text, target="Acme")
    assert (analysis.sp_score, analysis.polarity, analysis.opinions[0].score) == (None, None, None)


def test_a_title_counts_and_has_offsets_of_its_own(analyser):
    analysis = one(analyser, "It came on Monday.", title="Terrible kettle")
    assert [(s.in_title, s.start, s.end) for s in analysis.sentences] == [
        (True, 0, 15),
        (False, 0, 18),
    ]
    assert analysis.polarity == "negative"


def test_the_authors_stars_feed_no_prediction(analyser):
    assert one(analyser, "A decent kettle.", stars=1) == one(analyser, "A decent kettle.", stars=5)


def test_anti_reverses_the_opinion_but_not_the_document(either):
    topics = [Topic("for", concepts=["dam"]), Topic("against", concepts=["dam"], anti=True)]
    analysis = one(either, "The dam is a terrible idea.", topics)
    plain, anti = analysis.opinions
    assert (analysis.polarity, plain.polarity, anti.polarity) == (
        "negative",
        "negative",
        "positive",
    )
    assert anti.score == -plain.score


def test_a_holders_weight_multiplies_the_passage_under_any_alias(either):
    topics = [
        Topic("plain", concepts=["dam"]),
        Topic(
            "weighted",
            concepts=["dam"],
            holders={"The Mayor": 3},
            aliases={"The Mayor": ["Ana Wu"]},
        ),
    ]
    analysis = one(either, "Ana Wu said the dam is terrible.", topics)
    plain, weighted = analysis.opinions
    assert (analysis.sentences[0].holder, weighted.evidence[0].holder) == ("Ana Wu", "The Mayor")
    assert weighted.score == pytest.approx(3 * plain.score)


def test_joint_speakers_give_a_passage_their_highest_weight(analyser):
    topics = [Topic("plain", ["dam"]), Topic("weighted", ["dam"], holders={"Bo Lin": 3})]
    plain, weighted = one(analyser, "Ana Wu and Bo Lin said the dam is terrible.", topics).opinions
    assert weighted.evidence[0].holders == ("Ana Wu", "Bo Lin")
    assert weighted.score == pytest.approx(3 * plain.score)


def test_a_topic_without_concepts_has_the_documents_own_opinion(analyser):
    analysis = one(analyser, "Lovely lid. Awful, leaky spout.", [Topic("k", items=["k"])], item="k")
    assert analysis.opinions[0].score == analysis.opinion_score


def test_a_required_holder_silences_the_authors_own_passages():
    analysis = one(Analyser.load(require_holder=True), "It is great. Ana Wu said it is awful.")
    assert [np.sign(sentence.score) for sentence in analysis.sentences] == [0, -1]


def test_a_folder_that_holds_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no model"):
        Analyser.load(tmp_path)
    (tmp_path / "default-en.npz").write_text("not an archive")
    with pytest.raises(InputError, match=r"default-en\.npz cannot be read"):
        Analyser.load(tmp_path)
    np.savez(tmp_path / "default-en.npz", format=0)
    with pytest.raises(InputError, match="train it again"):
        Analyser.load(tmp_path)


@pytest.mark.parametrize("speaker", ["Norrell", "Ana Norrell", "The Norrell campaign"])
def test_a_topic_is_not_its_own_critic(analyser, speaker):
    text = f"{speaker} said Norrell is terrible. Bo Lin said Norrell is awful."
    [analysis] = analyser.analyse([Document(text)], Matcher([Topic("Norrell", ["Norrell"])]))
    assert {evidence.holder for evidence in analysis.opinions[0].evidence} - {None} == {"Bo Lin"}
