"""The people and firms in these sentences are invented, but for the second paper's figure 7."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windvane.models.arrays import read_arrays
from windvane.models.holders.attribution import main_speaker, named_holders, speaker_at
from windvane.models.holders.finder import SHIPPED, HolderFinder
from windvane.models.holders.news_tagger import PREFIX
from windvane.models.holders.quotations import with_double_marks
from windvane.models.holders.roster import Roster
from windvane.models.holders.surroundings import surroundings
from windvane.models.text.language import languages
from windvane.models.text.tokens import tokenise
from windvane.models.topics.topic import Topic

FINDER = HolderFinder.load()
NEWS = (
    "Senator Ilse Varnaby told reporters on Tuesday that the campaign had failed. Last month the "
    "Department of Transport instructed federal agencies to close the bridge. Republicans oppose "
    "the governor's plan."
)


sent_as_news = False


@pytest.fixture(autouse=True, params=[False, True], ids=["review", "news"], scope="module")
def either_kind(request):
    """Each kind of text has a tagger of its own, and every test holds for both."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(globals(), "sent_as_news", request.param)
        yield


def find(*texts, finder=FINDER, news=None):
    kinds = np.broadcast_to(sent_as_news if news is None else news, len(texts))
    return finder.find(texts, tokenise(texts), languages(texts), kinds)


def attributions(*texts, **options):
    return [one for _, found in sorted(find(*texts, **options).items()) for one in found]


def names(text):
    return [one.name for one in attributions(text) if not one.carried]


def speaker(text, word):
    found = speaker_at(attributions(text), text.index(word))
    return found and found.name


@pytest.mark.parametrize(
    ("text", "name", "operator"),
    [
        ("Alice said the phone is wonderful.", "Alice", "said"),
        ('"The kettle is awful," said Dr Ana Wu.', "Ana Wu", "said"),
        ("The plan is terrible, Ana Wu complained.", "Ana Wu", "complained"),
        ("According to Ana Wu, the kettle leaks.", "Ana Wu", "According to"),
        ("Mayor Ilse Varnaby said the tram is a wonderful idea.", "Ilse Varnaby", "said"),
        ("Ana Wu, a professor at Lakeside University, warned of a flood.", "Ana Wu", "warned"),
        ("Critics criticised the dam.", "Critics", "criticised"),
        ("Bo Lin denies the dam is safe.", "Bo Lin", "denies"),
        ("Residents fear the dam will fail.", "Residents", "fear"),
        ("The mayor, Jane Doe, said the dam is unsafe.", "Jane Doe", "said"),
        ("Jane Doe, the mayor, said the dam is unsafe.", "Jane Doe", "said"),
        ('"It is unsafe," said a spokesman, Tom Reyes.', "Tom Reyes", "said"),
        ("According to police, Tom Reyes, 54, fled.", "Police", "According to"),
        ("The dam was criticised by Jane Doe.", "Jane Doe", "criticised"),
        (
            "One resident, Maria de la Cruz, called the dam a disgrace.",
            "Maria de la Cruz",
            "called",
        ),
        ("A spokesman for the mayor, Jane Doe, said it is bad.", None, "said"),
        ("多家银行表示利率不会变。", "银行", "表示"),
        ("Ana Wu recalled that the flood was dreadful.", "Ana Wu", "recalled"),
        ("The company said the dam is safe.", None, "said"),
        ("A new poll says the dam is unpopular.", None, "says"),
        ("The man said the dam is unsafe.", None, "said"),
        ("Perhaps young voters said it is unsafe.", "Young Voters", "said"),
        ("The Leeds Chamber of Commerce said it is bad.", "Leeds Chamber of Commerce", "said"),
        ("该博主称，大坝很危险。", None, "称"),
        ("青岚警方当地时间3日称，大坝很危险。", "青岚警方", "称"),
        ("远帆航空方面表示，航班很安全。", "远帆航空", "表示"),
        ("青岚日报官方微博表示，线路很好。", "青岚日报", "表示"),
        ("The Post said the dam is unsafe.", "Post", "said"),
        ("报道称，大坝很危险。", None, "称"),
        ("WHO said the vaccine is safe.", "WHO", "said"),
        ("市長王明華（左）表示，大壩很危險。", "王明華", "表示"),
        ("世界卫生组织（WHO）表示，疫苗很安全。", "世界卫生组织", "表示"),
        ("王明华昨天视察大坝，并表示工程质量很差。", "王明华", "表示"),
        ("大壩遭到商戶的強烈反對。", "商戶", "反對"),
        ("起飞股份：今年的利润将大幅增长", "起飞股份", "："),
        ("有人认为大坝很危险。", None, "认为"),
        ("市交通局局长周启航昨天在记者会上表示，线路很好。", "周启航", "表示"),
        ("「我們不會退讓。」工會理事長許文豪說。", "許文豪", "說"),
        ("不少網友紛紛質疑這項計畫。", "網友", "質疑"),
        ("据青岚日报报道，工厂拖欠工资。", "青岚日报", "报道"),
        ("在顾清源看来，这场价格战没有赢家。", "顾清源", "看来"),
        ("“这很危险。”何建明说。", "何建明", "说"),
        ("Acme表示產品很好。", "Acme", "表示"),
        ("于文华认为这不公平。", "于文华", "认为"),
        ("罗小曼：减税政策让小微企业看到了希望", "罗小曼", "："),
    ],
)
def test_holder_and_operator(text, name, operator):
    assert [(one.name, one.holder.operator) for one in attributions(text)] == [(name, operator)]


@pytest.mark.parametrize(
    "text",
    [
        "I think the kettle is great, and I must say we love it.",
        "My wife tried the soup and the waiter brought bread.",
        "The parcel holds two cables and a manual.",
        "我认为这家店很好，总的来说值得推荐。",
        "That said, the kettle is great.",
        "It is said that the dam is unsafe.",
        "We were welcomed by Maria.",
        "Norrell recalled the toaster on Friday.",
        "Norrell recalled 40,000 heaters after two fires, and posted a loss.",
        "Norrell added a handle, and the shop called the police.",
        "The hut must be condemned by Friday.",
        "店长受到党内警告处分。",
        "红灯表示机器过热。",
        "红灯亮了，表示机器过热。",
        "店员态度很差，表示这家店不行。",
        "没有人认为大坝很安全。",
        "請店員介紹餐點。",
        "湯頭：偏鹹的紅燒，味精加得太多",
        "Le maire a dit que le projet est mauvais, said personne.",
    ],
)
def test_the_authors_own_words_have_no_holder(text):
    assert find(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "The package says the kettle is safe.",
        "A spokeswoman said the dam is safe.",
        "Report: the dam is unsafe, a woman said.",
        "The former governor said the dam is unsafe.",
        "Fully 76 percent said the dam is unsafe.",
        "A lawsuit filed on Monday alleges that the dam is unsafe.",
        "The nominee for the Nov. 8 election said the dam is safe.",
        "Officials said the dam is safe.",
        "LEEDS (Wire) - Flooding caused concern, it was said on Monday.",
        "He repeated his by-now-familiar claims that the dam is unsafe.",
        "A student in Norway asked why the dam is unsafe.",
        "该媒体表示，大坝很危险。",
        "副校长表示，食堂很干净。",
        "前述负责人表示，大坝很安全。",
        "Chernobyl showed that reactors are unsafe.",
        "A Swedish company said the dam is unsafe.",
        "青岚队已经宣布提前出局。",
        "《通报》强调，大坝很安全。",
        "多家上市公司表示，油价太高。",
        "这位教练有小诸葛之称，很受欢迎。",
    ],
)
def test_what_names_nobody_is_not_counted(text):
    assert not any(names(text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("知名解说周启航表示，这场球踢得很差。", "周启航"),
        ("青岚市消保委点名批评，称其收费过高。", "青岚市消保委"),
        ("中岚证券研报指出，风险很大。", "中岚证券"),
        ("据《每日青岚新闻》报道，工厂拖欠工资。", "每日青岚新闻"),
        ("青岚日报官微发文称，线路很好。", "青岚日报"),
        ("青岚粮价普涨 专家认为影响有限", "专家"),
        ("去年中旬联合国表示，粮食短缺。", "联合国"),
        ("青岚律师事务所周启航律师表示，这不合法。", "周启航"),
        ("青岚市民田女士表示，公交太挤。", "田女士"),
        ("据青岚通讯社莫斯科1月8日报道，工厂拖欠工资。", "青岚通讯社"),
        ("石家庄分行今日宣布，利率不变。", "石家庄分行"),
        ("原告人陈立峰当庭表示，这不公平。", "陈立峰"),
        ("其股东远帆集团发布公告称，利润大增。", "远帆集团"),
        ("王明华呼吁消费者支持国货。", "王明华"),
        ("董事长王明华首次提出，必须改革。", "王明华"),
        ("陈立峰表示，对坚持青岚市的北京路线表示赞赏。", "陈立峰"),
    ],
)
def test_a_chinese_name_is_whole_and_has_no_stray_word(text, name):
    assert set(names(text)) == {name}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana Wu and Bo Lin said the dam is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("On Monday, Ana Wu and Bo Lin said the dam is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("Last Monday, Ana Wu and Bo Lin said the dam is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("However, Ana Wu and Bo Lin said the dam is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("Ana Wu, President and Chief Executive, said the dam is safe.", ["Ana Wu"]),
        ("On Monday Acme Kettle Works, Inc. said it is safe.", ["Acme Kettle Works"]),
        ("Acme, Inc. said the dam and the road are safe.", ["Acme"]),
        ("Ana Wu, Bo Lin and Cy Ek said the dam is unsafe.", ["Ana Wu", "Bo Lin", "Cy Ek"]),
        ('"It is unsafe," said Ana Wu and Bo Lin.', ["Ana Wu", "Bo Lin"]),
        ("Reps. Ana Wu (D-Ohio) and Bo Lin (R-Utah) said it is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("Ana Wu met Bo Lin. Wu and Lin said the dam is unsafe.", ["Ana Wu", "Bo Lin"]),
        ("Ana Wu ran. Wu and her lawyers said the dam is unsafe.", ["Ana Wu"]),
        ("Residents and experts said the dam is unsafe.", ["Residents", "Experts"]),
        ("Acme is a rival of Bolt. Acme and Bolt said sales were poor.", ["Acme", "Bolt"]),
        ("Voters in Leeds and York said Leeds is unsafe.", ["Leeds and York Voters"]),
        ("Marks and Spencer said sales were poor.", ["Marks and Spencer"]),
        ("王明华、李文静和陈立峰表示，大坝很危险。", ["王明华", "李文静", "陈立峰"]),
        ("远帆航空和青岚银行均表示，油价太高。", ["远帆航空", "青岚银行"]),
        ("共和党表示，大坝很危险。", ["共和党"]),
    ],
)
def test_joint_speakers_are_each_named(text, expected):
    [found] = attributions(text)
    assert [found.name, *found.co_holders] == expected


def test_a_stock_exchange_is_no_holder():
    assert "SH" not in names("远帆航空(600000.SH)发布公告称，利润大增。")


def test_figure_7():
    fifth = (
        "行政院研考會即將推出結合高科技的IC「國民卡」引發各界對隱私外洩的質疑，"
        "中研院資訊科學研究所研究員何建明昨（二十五）日表示，「電腦處理個人資料保護法」"
        "當中明文規範民眾的行為，但是卻沒有對政府的行為做規範，因此行政權將有被濫用的可能，"
        "民眾的隱私權將嚴重被侵害。"
    )
    seventh = (
        "但與會的研考會資訊管理處處長李雪津則表示，國民卡上的顯性資料，將不會超過目前的身份證"
        "以及健保卡，同時相關規範，也將以「電腦處理個人資料保護法」為最高原則，希望外界不要過於焦慮。"
    )
    assert [one.text for one in named_holders(attributions(fifth))] == ["何建明"]
    assert [one.text for one in named_holders(attributions(seventh))] == ["李雪津"]
    assert attributions(fifth)[0].role.startswith("中研院")
    assert (speaker(fifth, "高科技"), speaker(fifth, "侵害")) == (None, "何建明")
    assert main_speaker(attributions(fifth), [fifth.index("高科技"), fifth.index("侵害")])


@pytest.mark.parametrize(
    ("text", "word", "outer", "inner"),
    [
        ("Ana Wu says that Bo Lin insists the dam is safe.", "safe", "Ana Wu", "Bo Lin"),
        ("陈立峰表示，何建明坚持大坝很安全。", "安全", "陈立峰", "何建明"),
    ],
)
def test_a_nested_holder_lies_within_the_outer_one(text, word, outer, inner):
    first, second = attributions(text)
    assert (first.name, second.name, speaker(text, word)) == (outer, inner, inner)
    assert speaker_at([first], text.index(word)) is first


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Ana Wu said the dam is safe, but Bo Lin said it is ugly.", "ugly"),
        ("Ana Wu says the dam is safe and Bo Lin says it is ugly.", "ugly"),
        ("韩冬批评该方案脱离实际，而苏婉则认为值得一试。", "值得"),
    ],
)
def test_holders_side_by_side_do_not_overlap(text, word):
    first, second = attributions(text)
    assert speaker_at([first], text.index(word)) is None
    assert speaker(text, word) == second.name


@pytest.mark.parametrize(
    ("text", "word", "last"),
    [
        ("A says that B insists event C and D disproves event C.", "disproves", "D"),
        ("Ana Wu says that Bo Lin insists it is safe and Cy Ek says it is ugly.", "ugly", "Cy Ek"),
        ("Ana Wu says that Bo Lin insists it is new and Cy Ek denies it is safe.", "safe", "Cy Ek"),
    ],
)
def test_holders_joined_by_and_are_side_by_side_within_the_outer_one(text, word, last):
    outer, first, second = attributions(text)
    assert (second.holder.text, speaker(text, word)) == (last, last)
    assert speaker_at([outer, first], text.index(word)) is outer


@pytest.mark.parametrize("marks", ['""', "“”", "‘’", "''"])
def test_a_quotation_goes_on_over_several_sentences(marks):
    shape = "{0}It is a disgrace,{1} Tom Reyes said. {0}They lied. It's over.{1} We vote on Friday."
    text = shape.format(*marks)
    assert [speaker(text, word) for word in ("disgrace", "over", "Friday")] == [
        "Tom Reyes",
        "Tom Reyes",
        None,
    ]
    assert len(named_holders(attributions(text))) == 1


@pytest.mark.parametrize(
    "shape", ['Tom Reyes said: "First. {} Last." Done.', '"First. {} Last," Tom Reyes said. Done.']
)
def test_a_long_quotation_keeps_its_speaker(shape):
    text = shape.format("The old dam at the end of the valley is in a poor state. " * 12)
    assert [speaker(text, word) for word in ("First", "valley", "Last")] == ["Tom Reyes"] * 3
    assert speaker(text, "Done") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr Ana Wu said it is unsafe. She added that it is ugly.", ["Ana Wu", "Ana Wu"]),
        ("Ana Wu visited the plant. She said it was filthy.", ["Ana Wu"]),
        ("Ana Wu met Eva Lind. She said it was filthy.", [None]),
        ("Mr Reyes said it is unsafe. She said it is fine.", ["Reyes", None]),
        ("Police said a man fled. He said he was lost.", ["Police", None]),
        ("He said the plan is bad.", [None]),
        ("Ana Wu chairs the council. It is unsafe, Ms Wu said.", ["Ana Wu"]),
        ("Ana Wu and Bo Wu run the firm. It is unsafe, Wu said.", ["Wu"]),
        ("Ana Wu ran. Wu won. Bo Wu came. It was hard, Wu said.", ["Ana Wu"]),
        ("Ana Wu ran. Ms Wu won. Bo Wu came. It was hard, Mr Wu said.", ["Wu"]),
        ("Mayor Jane Doe toured the dam. It is unsafe, the mayor said.", ["Jane Doe"]),
        ("Mayor Jane Doe met Mayor Bo Lin. It is unsafe, the mayor said.", [None]),
        ("教授孟繁舟认为房价太高。他还指出，风险很大。", ["孟繁舟", "孟繁舟"]),
        ("A spokesman, Tom Reyes, said it is safe. He added that it is new.", ["Tom Reyes"] * 2),
        ("Jane M. Doe said it is unsafe. Doe said it is ugly.", ["Jane Doe"] * 2),
        ("Sean O'Brien said it is unsafe. O’Brien said it is ugly.", ["Sean O'Brien"] * 2),
        ("Jan van der Berg said so. Van der Berg said it is ugly.", ["Jan van der Berg"] * 2),
        ("Acme Inc. said it is safe. Acme said it is cheap.", ["Acme"] * 2),
        ("约翰·史密斯表示，大坝很危险。史密斯还说，必须重建。", ["约翰·史密斯"] * 2),
        ("王明华视察了大坝。他表示大坝很危险。", ["王明华"]),
        ("王明华会见了李文静。她表示大坝很危险。", [None]),
        ("王明华引述李文静的话说，大坝很危险。", ["王明华", "李文静"]),
        ("Jane Doe criticised Bo Lin. He said it was unfair.", ["Jane Doe", None]),
        ("Jane Doe criticised Bo Lin. She said it was unfair.", ["Jane Doe"] * 2),
        ("Ana Wu said so. A van hit Bo Lin. She said it hurt.", ["Ana Wu", None]),
        ("Vice President Jane Doe came. It is unsafe, the vice president said.", ["Jane Doe"]),
        ("Ana Wu ran. Wu's lawsuit says the dam is unsafe.", ["Ana Wu"]),
        ("Ilse Varnaby criticised Bo Lin. He said it was unfair.", ["Ilse Varnaby", None]),
        ("Ilse Varnaby criticised Bo Lin. She added that it was unfair.", ["Ilse Varnaby"] * 2),
        ("Acme recalled the kettle. The company said the lid is unsafe.", ["Acme"]),
        ("Ana Wu bought a kettle from Acme in Leeds. The company said it is safe.", ["Acme"]),
        ("Bolt beat Acme. Acme shares fell. The company said the claim is absurd.", ["Acme"]),
        ("Acme bought Bolt. The company said the claim is absurd.", [None]),
        ("Acme hired a firm to test it. The firm said it is unsafe.", [None]),
        ("Sales fell sharply. The company said the claim is absurd.", [None]),
        ("China has few kettles. The company said the claim is absurd.", [None]),
        ("Chinese sales fell sharply. The company said the claim is absurd.", [None]),
        ("A plant outside Harrogate closed. The company said the claim is absurd.", [None]),
        ("TROMSO (Reuters) - Sales fell sharply. The company said the claim is absurd.", [None]),
        ("Shares in Acme fell. Acme is in trouble. The company said it is safe.", ["Acme"]),
        ("Texas Kettles cut jobs. The company said the claim is absurd.", ["Texas Kettles"]),
        ("The Hill reported that the dam is unsafe. Ana Hill left.", ["The Hill"]),
        ("The Economist said the dam is unsafe.", ["The Economist"]),
        ("The economist said the dam is unsafe.", [None]),
        ("文学奖得主安娜·伍德撰文称，大坝不安全。", ["安娜·伍德"]),
        ("气候活动家安娜·伍德表示，大坝不安全。", ["安娜·伍德"]),
        ("克里斯蒂亚诺·伍德表示，大坝不安全。", ["克里斯蒂亚诺·伍德"]),
        ("奥运冠军王明华表示，大坝不安全。", ["王明华"]),
        ("远帆不想被法国抓住指责它违约的把柄。", []),
        ("Acme said the lid is safe. It added that the claim is absurd.", ["Acme"] * 2),
        ("Acme has a new report. It said the lid is unsafe.", [None]),
        ("Ana Wu bought the paper. It said the claim is absurd.", [None]),
        ("遠帆航空發布了財報。該公司表示，油價太高。", ["遠帆航空"]),
        ("远帆航空起诉青岚银行。该公司表示，利率太高。", [None]),
        ("远帆航空被告上法庭。两家公司认为，这是侵权。", [None]),
        ("鄭凱文表示反對。鄭教授強調，風險很大。", ["鄭凱文", "鄭凱文"]),
    ],
)
def test_who_is_meant_is_given_only_where_it_is_safe(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    ("text", "word"),
    [("The ugly dam was condemned by Jane Doe.", "ugly"), ("危险的大坝遭到商户的反对。", "危险")],
)
def test_what_is_judged_may_come_before_a_passive(text, word):
    assert speaker(text, word)


@pytest.mark.parametrize(
    "opening",
    [
        "Acme spokesman Tom Ek said it is safe.",
        "Tom Ek, an Acme spokesman, said it is safe.",
        '"It is safe," said Tom Ek, a spokesman for Acme.',
        "Acme's chief executive, Tom Ek, said it is safe.",
    ],
)
def test_a_speaker_has_their_bodys_weight_throughout(opening):
    roster = Roster(Topic("dam", holders={"Acme": 0.5}))
    found = attributions(f"{opening} Mr Ek said it is cheap.")
    assert [roster.look_up(one.name, one.role) for one in found] == [("Tom Ek", 0.5)] * 2


def test_the_holders_of_news_and_of_reviews_do_not_depend_on_their_batch():
    texts = [NEWS, 'My wife said it is "great. Ana Wu says it is loud.', NEWS[40:], "", NEWS]
    kinds = [True, False, True, True, False]
    alone = (attributions(text, news=news) for text, news in zip(texts, kinds, strict=True))
    assert attributions(*texts, news=kinds) == [one for found in alone for one in found]


def test_single_marks_in_two_texts_make_no_double_one():
    def last_texts(*texts):
        tokens = tokenise(texts)
        found = surroundings(tokens, np.arange(len(tokens)), tokens.sentence_bounds)
        return found[:, tokens.sentence_bounds[tokens.text_bounds[-2]] :].tolist()

    text = "'It is unsafe,' Wu said."
    assert last_texts("It ends in a stray '", text) == last_texts(text)


def test_a_single_mark_is_not_closed_past_the_next_that_opens():
    assert with_double_marks("{'a':'Wu','b':'It failed.'}") == "{'a':'Wu','b':“It failed.”}"


def test_news_is_read_for_more_than_speech():
    found = [(one.name, one.holder.operator) for one in attributions(NEWS, news=True)]
    assert found == [
        ("Ilse Varnaby", "told"),
        ("Department of Transport", "instructed"),
        ("Republicans", "oppose"),
    ]


def test_a_doubtful_holder_is_shown_but_governs_no_words(monkeypatch):
    monkeypatch.setattr("windvane.models.holders.english._COUNTED", 100)
    first, *_ = attributions(NEWS, news=True)
    assert (first.holder.text, first.name, first.stretches) == ("Senator Ilse Varnaby", None, [])


def test_a_model_without_a_news_tagger_reads_news_with_its_own():
    arrays = {name: one for name, one in read_arrays(SHIPPED).items() if PREFIX not in name}
    assert attributions(NEWS, finder=HolderFinder(arrays))[0].name == "Ilse Varnaby"


WORDS = (
    "Ana Wu|she|who|said|According to|it is bad|Dr.|王小明|教授|他|表示|说|据|报道|在|的|遭到|)|de"
    "|and|The company|It|Acme|Senator Ek told reporters on Tuesday|公司|远帆航空|和|、"
)
PIECES = st.sampled_from([*"'‘’\"“”「」,.。，:：\n😀\u200b(", *WORDS.split("|"), "<b>", "&amp;"])
TEXTS = st.builds(str.join, st.sampled_from(["", " "]), st.lists(PIECES, max_size=20))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
def test_offsets_hold_and_the_batch_does_not_matter(other, text):
    found = attributions(text)
    for one in found:
        assert one.holder.text == text[one.holder.start : one.holder.end] != ""
        assert all(0 <= start < end <= len(text) for start, end in one.stretches)
    first = tokenise([other]).text_bounds[-1]
    together = sorted(find(other, text).items())
    assert [one for sentence, some in together if sentence >= first for one in some] == found
