"""The kinds of sentence that trip up sentiment tools, under the shipped default models."""

import pytest

from windvane.models.document import Document
from windvane.models.topics.matching import Matcher
from windvane.models.topics.topic import Topic


@pytest.fixture
def read(analyser):
    def analyse(text, topics=(), **fields):
        return analyser.analyse([Document(text, **fields)], Matcher(topics), explain=True)[0]

    return analyse


def scored_words(text, analysis):
    return {text[w.start : w.end]: w for sentence in analysis.sentences for w in sentence.words}


@pytest.mark.parametrize(
    ("kind", "text", "polarity"),
    [
        ("no before a bad thing", "A year with this printer: no jams, no complaints.", "positive"),
        ("curly contraction", "The chair wasn’t sturdy.", "negative"),
        ("distant negator", "I don't think the lamp is any good.", "negative"),
        ("but", "The garden is lovely, but the beds are filthy.", "negative"),
        ("but", "The menu is short, but the cooking is superb.", "positive"),
        ("idiom", "Without doubt the finest toaster I have owned.", "positive"),
        ("idiom", "I couldn't be happier with these boots.", "positive"),
        ("emoji against a word", "Order turned up this morning😠😠", "negative"),
        ("emoji of two code points", "Our new sofa ❤️", "positive"),
        ("row of emoji", "👍🏽👍🏽👍🏽", "positive"),
        ("one word", "Awful", "negative"),
        ("typo", "absolutely wonderfull", "positive"),
        ("typo", "horible seller", "negative"),
        ("typo", "excelent value", "positive"),
        ("typo", "Dissapointing.", "negative"),
        ("refusal", "Sadly I cannot recommend these boots to anyone.", "negative"),
        ("refusal", "Can't recommend.", "negative"),
        ("no refusal", "We cannot praise the crew enough.", "positive"),
        ("far from", "The finish is far from flawless.", "negative"),
        ("far from", "The cabin was nowhere near clean.", "negative"),
        ("name as subject", "Best Buy ruined my weekend.", "negative"),
        ("capitals, no name", "Great Blender for the money.", "positive"),
        ("anything but", "The towels were anything but soft.", "negative"),
        ("HTML", "<p>It isn&#39;t <b>reliable</b>.</p>", "negative"),
        ("full width", "ｔｅｒｒｉｂｌｅ　ｓｅｒｖｉｃｅ", "negative"),
        ("hardly", "这样的做工很难算得上精致。", "negative"),
        ("negator apart", "这把椅子不结实。", "negative"),
        ("negated problem", "用了半年没有任何故障，售后也热情。", "positive"),
        ("不错", "这间咖啡店的甜点不错。", "positive"),
        ("不得不", "不得不说这部电影很精彩。", "positive"),
        ("非常", "店员非常亲切。", "positive"),
        ("但是", "装潢很漂亮，但是菜很难吃。", "negative"),
        ("Traditional", "這台螢幕的色彩讓人驚豔，值得推薦。", "positive"),
        ("negating character", "这种小麦抗旱又抗虫。", "positive"),
        ("collocation", "工厂下个月给工人加薪。", "positive"),
        ("collocation", "政府明年又要加税。", "negative"),
    ],
)
def test_polarity(read, kind, text, polarity):
    assert read(text).polarity == polarity


@pytest.mark.parametrize(
    "text",
    [
        "The crate holds six jars and a lid.",
        "The train leaves at noon.",
        "We changed buses at Pleasant Hill on Monday.",
        "I got the cable from Best Buy.",
        "We ordered the Lucky Dragon on Friday.",
        "She read Brilliant Orange on the train.",
        "Best Buy is on the ground floor.",
        "Happy Trails posted my parcel on Friday.",
        "我周末看了《完美的世界》。",
        "讲座定于周四下午两点在图书馆举行。",
    ],
)
def test_a_plain_fact_scores_exactly_zero(read, text):
    analysis = read(text)
    assert (analysis.opinion_score, analysis.polarity) == (0, "neutral")


@pytest.mark.parametrize(
    ("text", "praised", "damned"),
    [
        ("Corvid builds an excellent bike, while the Wren model is rubbish.", "Corvid", "Wren"),
        ("I hate Wren but I love Corvid.", "Corvid", "Wren"),
        ("晨光冰箱很耐用，长风冰箱却经常坏。", "晨光冰箱", "长风冰箱"),
    ],
)
def test_one_sentence_can_praise_one_topic_and_damn_another(read, text, praised, damned):
    topics = [Topic(name, concepts=[name]) for name in (praised, damned)]
    assert [opinion.polarity for opinion in read(text, topics).opinions] == ["positive", "negative"]
    as_targets = [read(text, target=name).opinions[0].polarity for name in (praised, damned)]
    assert as_targets == ["positive", "negative"]


def test_the_speaker_is_not_the_target(read):
    topics = [Topic(name, concepts=[name]) for name in ("Corvid", "raid")]
    speaker, raid = read("Corvid condemned the savage raid on its depot.", topics).opinions
    assert (speaker.polarity != "negative", raid.polarity) == (True, "negative")


@pytest.mark.parametrize(
    ("name", "first", "second", "third"),
    [
        (
            "Corvid",
            "Corvid released a bike in May. ",
            "It is dreadful. ",
            "The weather was lovely.",
        ),
        ("晨光", "晨光五月推出新冰箱。", "该公司的售后非常糟糕。", "今天天气很好。"),
    ],
)
def test_a_sentence_that_goes_on_with_a_pronoun_counts(read, name, first, second, third):
    [opinion] = read(first + second + third, [Topic(name, concepts=[name])]).opinions
    assert (opinion.polarity, opinion.evidence[-1].start) == ("negative", len(first))


@pytest.mark.parametrize(
    ("text", "polarity"),
    [("Broke in a week. Avoid.", "negative"), ("质量很好，非常满意。", "positive")],
)
def test_a_target_need_not_appear(read, text, polarity):
    assert read(text, target="Corvid").opinions[0].polarity == polarity


@pytest.mark.parametrize(
    ("text", "word", "negated"),
    [
        ("The bed is not comfortable.", "comfortable", True),
        ("Not only is it comfortable, it is light.", "comfortable", False),
        ("No queue and a wonderful view.", "wonderful", False),
        ("房间不干净。", "干净", True),
        ("服务不好。", "不好", True),
        ("服务不错。", "不错", False),
    ],
)
def test_the_deciding_word_is_shown_with_its_negation(read, text, word, negated):
    assert scored_words(text, read(text))[word].negated == negated


@pytest.mark.parametrize(
    "texts",
    [
        [
            "The room is very dirty.",
            "The room is slightly dirty.",
            "The room is clean.",
            "The room is extremely clean.",
        ],
        ["服务非常差。", "服务有点差。", "服务还算好。", "服务非常好。"],
    ],
)
def test_degree_words_order_the_scores(read, texts):
    scores = [read(text).opinion_score for text in texts]
    assert scores == sorted(set(scores))


@pytest.mark.parametrize(
    ("text", "praise", "blame"),
    [
        ("房间很干净，位置也方便。The breakfast was awful.", "干净", "awful"),
        ("这家店的菜很难吃，上菜也慢，环境很脏，but the waiter was lovely", "lovely", "难吃"),
        ("The screen is beautiful and the case feels solid to me. 电池很差。", "beautiful", "差"),
        ("The delivery was terrible and it came a week late, 不过质量不错", "不错", "terrible"),
    ],
)
def test_each_language_of_a_mixed_review_keeps_its_own_sign(read, text, praise, blame):
    words = scored_words(text, read(text))
    assert words[praise].score > 0.15 > -0.15 > words[blame].score


def test_both_scripts_give_one_result(read):
    assert read("「這間餐廳的麵很難吃」，服務也不親切。") == read(
        "“这间餐厅的面很难吃”，服务也不亲切。"
    )


@pytest.mark.parametrize("joint", [" ", "\n"])
@pytest.mark.parametrize(
    "text",
    [
        "Good.",
        "It is okay, a bit slow.",
        "not bad",
        "The box is blue.",
        "还可以。",
        "有点贵",
        "味道不错，就是太吵。",
    ],
)
def test_repeating_a_text_barely_moves_its_stars(read, text, joint):
    assert read(joint.join([text] * 50)).sp_score == pytest.approx(read(text).sp_score, abs=0.5)


def test_subjectivity_tells_opinion_from_fact(read):
    for text in (
        "I loved it, what a delight! He returns to his village.",
        "真的很好吃！该市位于河流北岸。",
    ):
        opinion, fact = read(text).sentences
        assert opinion.subjectivity > 0.5 > fact.subjectivity
