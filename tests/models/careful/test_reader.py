"""News under the shipped careful reader. No sentence here is a training pattern."""

import random
import subprocess
import sys

import pytest

from windvane.models.analyser import Analyser
from windvane.models.careful import rereading
from windvane.models.document import Document
from windvane.models.errors import InputError
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic

PLAIN = "The council met on Tuesday in the town hall and went through the year's accounts. " * 8


def opinion(analyser, text, name, kind="news"):
    [analysis] = analyser.analyse([Document(text, kind=kind)], Matcher([Topic(name, [name])]))
    return analysis.opinions[0]


def lit(text, found):
    return {text[word.start : word.end] for passage in found.evidence for word in passage.words}


@pytest.mark.parametrize(
    ("text", "name", "polarity"),
    [
        ("Opponents accuse Varnaby of lying to voters about the budget.", "Varnaby", "negative"),
        ("Teachers hailed Varnaby as a tireless champion of schools.", "Varnaby", "positive"),
        ("Varnaby will open the new library on Saturday morning.", "Varnaby", "neutral"),
        ('"The flood defences are a shambles," Varnaby told the paper.', "Varnaby", "neutral"),
        ("Varnaby branded Okafor a coward and a fraud.", "Varnaby", "neutral"),
        ("Varnaby branded Okafor a coward and a fraud.", "Okafor", "negative"),
        ("Norrell shares plunge as losses widen", "Norrell", "negative"),
        ("多名乘客痛批远帆航空服务恶劣，延误后无人理睬。", "远帆航空", "negative"),
        ("远帆航空上半年净利润大增，股价涨停。", "远帆航空", "positive"),
        ("远帆航空将于下月在成都召开股东大会。", "远帆航空", "neutral"),
        ("周启航在记者会上表示，这起事故性质十分恶劣。", "周启航", "neutral"),
        ("遠帆航空因欺騙消費者遭到重罰。", "遠帆航空", "negative"),
    ],
)
def test_opinion_toward_a_topic(analyser, text, name, polarity):
    found = opinion(analyser, text, name)
    assert (found.polarity, bool(found.evidence)) == (polarity, polarity != "neutral")


@pytest.mark.parametrize(
    "text",
    [
        "星海科技：公司总部迁至杭州",
        "星海科技下周三举办开放日",
        "星海科技启用新的客服号码",
        "星海科技指控远山公司窃取图纸",
    ],
)
def test_a_routine_headline_is_no_news_either_way(analyser, text):
    assert opinion(analyser, text, "星海科技").evidence == []


@pytest.mark.parametrize(
    ("plain", "news", "name"),
    [
        (PLAIN, "Norrell shares fell 4% to 212 pence.", "Norrell"),
        (
            "会议于周二在市政厅举行。" * 20,
            "远帆航空股价下跌4%。",
            "远帆航空",
        ),
    ],
)
def test_bad_news_counts_in_a_brief_but_is_no_opinion_in_an_article(analyser, plain, news, name):
    assert opinion(analyser, news, name).polarity == "negative"
    assert opinion(analyser, plain + news, name).evidence == []


@pytest.mark.parametrize(
    ("text", "name", "polarity"),
    [
        ("Norrell sharply cuts its annual losses", "Norrell", "positive"),
        ("Norrell losses narrow sharply", "Norrell", "positive"),
        ("Norrell's annual losses deepen sharply", "Norrell", "negative"),
        ("远帆航空全年亏损较上年收窄四成", "远帆航空", "positive"),
        ("远帆航空全年亏损较上年扩大四成", "远帆航空", "negative"),
    ],
)
def test_a_bad_thing_that_shrinks_is_good_news(analyser, text, name, polarity):
    assert opinion(analyser, text, name).polarity == polarity


def test_the_deciding_word_is_shown_and_the_name_is_not(analyser):
    text = f"{PLAIN}After the vote on Monday, several members called Varnaby dishonest."
    words = lit(text, opinion(analyser, text, "Varnaby"))
    assert "dishonest" in words
    assert not words & {"Varnaby", "Monday", "the"}


@pytest.mark.parametrize("times", [1, 5])
def test_a_stray_remark_does_not_decide_an_article_however_long(analyser, times):
    facts = "Varnaby arrived at the station at noon. " * 24
    found = opinion(analyser, f"{facts}One critic called Varnaby dishonest. " * times, "Varnaby")
    assert (found.polarity, len(found.evidence)) == ("neutral", times)


@pytest.mark.parametrize(("critics", "polarity"), [(1, "neutral"), (6, "negative")])
def test_an_article_is_against_its_topic_when_blame_recurs(analyser, critics, polarity):
    text = "Varnaby arrived at the station at noon. " * 14
    text += "One critic called Varnaby dishonest. " * critics
    assert opinion(analyser, text, "Varnaby").polarity == polarity


@pytest.mark.parametrize(("speaker", "passages"), [("Norrell", 0), ("Okafor", 1)])
def test_in_an_article_a_topics_praise_of_itself_is_no_evidence(analyser, speaker, passages):
    text = f"{speaker} said that Norrell is a superb, highly successful firm."
    assert len(opinion(analyser, PLAIN + text, "Norrell").evidence) == passages
    assert opinion(analyser, text, "Norrell").polarity == "positive"


def test_a_short_post_is_not_made_neutral_by_its_many_sentences(analyser):
    post = Document("Varnaby again. Lies. Fraud. Waste. Shame. Enough. Go. Now.", kind="news")
    assert analyser.analyse([post], Matcher([]))[0].polarity == "negative"


def test_a_topics_spokesperson_is_not_its_critic(analyser):
    text = "{} spokesman Tom Ek said that Norrell is a dreadful, failing firm."
    own, rival = (opinion(analyser, text.format(firm), "Norrell") for firm in ("Norrell", "Okafor"))
    assert not any(passage.holder for passage in own.evidence)
    assert [passage.holder for passage in rival.evidence] == ["Tom Ek"]


@pytest.mark.parametrize(
    ("typo", "word"), [("dredful", "dreadful"), ("horirble", "horrible"), ("briliant", "brilliant")]
)
def test_a_typo_reads_as_the_word_that_was_meant(analyser, typo, word):
    texts = [f"Critics say Norrell has the {each} record." for each in (typo, word)]
    slipped, meant = (opinion(analyser, text, "Norrell") for text in texts)
    assert slipped.score == meant.score != 0
    assert typo in lit(texts[0], slipped)


def test_a_verdict_is_the_same_in_any_batch(analyser):
    chance = random.Random(0)
    pieces = ["Varnaby lied. ", "Varnaby won praise. ", PLAIN, "Varnaby遭到批评。", "<br>", "😡 "]
    documents = [
        Document(
            "".join(chance.choices(pieces, k=chance.randint(1, 5))),
            title=chance.choice([None, "Varnaby fails"]),
            kind=chance.choice(["news", "news", "review"]),
            target=chance.choice([None, "Okafor"]),
        )
        for _ in range(24)
    ]
    matcher = Matcher([Topic("Varnaby", ["Varnaby"])])
    alone = [analyser.analyse([one], matcher, explain=True)[0] for one in documents]
    assert analyser.analyse(documents, matcher, explain=True) == alone


def test_auto_reads_news_carefully_and_reviews_fast(analyser):
    readers = [Analyser.load(reader="fast"), analyser, Analyser.load(reader="careful")]
    fast, auto, careful = (
        [opinion(one, "Norrell is dreadful.", "Norrell", kind) for kind in ("review", "news")]
        for one in readers
    )
    assert auto == [fast[0], careful[1]] != fast
    assert careful[0] == careful[1]
    assert len({one.version for one in readers}) == 3


def test_the_paper_method_overrules_the_reader():
    assert Analyser.load(method="paper", reader="careful").version.startswith("paper")


def test_an_unknown_reader_is_refused():
    with pytest.raises(InputError, match="auto, fast, careful or a folder"):
        Analyser.load(reader="carefull")


def test_reviews_never_load_it_and_loading_keeps_the_version():
    program = """
import sys
from windvane.models.analyser import Analyser, Document, Matcher
analyser, kinds = Analyser.load(), ("review", "news")
for kind in kinds:
    [analysis] = analyser.analyse([Document("A fine plan.", kind=kind)], Matcher([]))
    print(analysis.model, "onnxruntime" in sys.modules, "torch" in sys.modules)
"""
    lines = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    version = lines[0].split()[0]
    assert lines == [f"{version} False False", f"{version} True False"]


def test_a_lexicon_applies_to_it(tmp_path):
    (tmp_path / "words.tsv").write_text("zorbish\t-2\n")
    text = "Varnaby gave a zorbish speech on Monday."
    found = opinion(Analyser.load(lexicon=tmp_path / "words.tsv"), text, "Varnaby")
    assert (found.polarity, "zorbish" in lit(text, found)) == ("negative", True)


def test_past_its_limit_the_fast_readers_scores_stand(analyser, monkeypatch):
    monkeypatch.setattr(rereading, "MAX_STRETCHES", 2)
    text = PLAIN + "Norrell is dreadful. " * 4
    fast = opinion(Analyser.load(reader="fast"), text, "Norrell").evidence
    mixed = opinion(analyser, text, "Norrell").evidence
    assert [one == other for one, other in zip(mixed, fast, strict=True)] == [0, 0, 1, 1]
