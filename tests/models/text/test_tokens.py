import itertools

import jieba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windvane.models.text.fold import fold
from windvane.models.text.sentences import MAX_SENTENCE_TOKENS
from windvane.models.text.tokens import tokenise
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import hash_words

PIECES = [
    *"aB3 \n.!?。\"“”「」'’,()<>&:;好著😡\u200d\ufe0f\0…",
    *["Dr", "said", "说", "'s", "<br>", "&#39;", "http://a.b", "不错", ". ", "www."],
]
TEXTS = st.one_of(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.text())


def sentences(text):
    tokens = tokenise([text])
    spans = itertools.pairwise(tokens.sentence_bounds)
    return [text[tokens.starts[first] : tokens.ends[stop - 1]] for first, stop in spans]


@pytest.mark.parametrize(
    "parts",
    [
        ["The Dept. of Water gave it 3.5 stars.", "Mr. J. Lee did not."],
        ["nice dress.", "runs small!!", "order up"],
        ["The U.S. plan, e.g. No. 5, is at shop.com now."],
        ['"It is late. It is dear," Wu said.', "Nobody agreed."],
        ["“Is it safe?” Wu asked.", "It was."],
        ['Wu said: "It works."', "The council disagreed."],
        ["他說：「很好。我支持。」", "居民反對。"],
        ["“太贵了。”王先生说。", "店家没有回应。"],
        ["很好！😀", "下次再来"],
        ["Well... maybe.", "(It broke.)", "Sad."],
    ],
)
def test_sentences(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_line_break_ends_a_sentence_unless_it_wraps_one():
    assert sentences("Pros\nIt is very\nquiet<br>Cons") == ["Pros", "It is very\nquiet", "Cons"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Joʼs tea :) isnʼt ;-(", ["jo", "'s", "tea", "🙂", "isn't", "🙁"]),
        ("Acme’s ＫＥＴＴＬＥ isn&#39;t 1,200.5", ["acme", "'s", "kettle", "isn't", "1,200.5"]),
        ("late😡😡 ❤️ 👍🏽 :-(", ["late", "😡", "😡", "❤", "👍", "🙁"]),
        ('<a href="x">see</a> https://example.com/a?b=1.', ["see", "."]),
        ("3 < 4 and <my own words>", ["3", "<", "4", "and", "<", "my", "own", "words", ">"]),
        ("這台iPhone不錯", ["这", "台", "iphone", "不错"]),
    ],
)
def test_words(text, words):
    assert tokenise([text]).words == words


def test_chinese_is_cut_as_jieba_cuts_it():
    text = "这家餐厅的服务态度非常好而且价格也很合理"
    assert tokenise([text]).words == jieba.lcut(text, HMM=False)


def test_text_with_no_punctuation_is_cut_into_bounded_sentences():
    assert len(sentences("word " * (3 * MAX_SENTENCE_TOKENS + 1))) == 4


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(TEXTS, max_size=4))
def test_a_batch_is_its_texts_one_by_one(texts):
    batch, alone = tokenise(texts), [tokenise([text]) for text in texts]
    assert batch.sentences() == [tokens.sentences()[0] for tokens in alone]
    assert batch.starts.tolist() == [start for tokens in alone for start in tokens.starts]
    assert batch.hashes.tolist() == hash_words(batch.words).tolist()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_offsets_lead_to_the_token_in_the_text_as_sent(text):
    tokens = tokenise([text])
    edges = [edge for span in zip(tokens.starts, tokens.ends, strict=True) for edge in span]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    for word, start, end in zip(tokens.words, tokens.starts, tokens.ends, strict=True):
        assert fold(text[start]) == word[0] or text[start] in "&:;"
        assert end - start >= len(word)


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_folding_keeps_the_length_and_is_final(text):
    assert len(fold(text)) == len(text)
    assert fold(fold(text)) == fold(text)


def test_a_vocabulary_finds_each_of_many_words_and_no_others():
    words = [f"w{number}" for number in range(20_000)]
    found = Vocabulary(words[:10_000]).find(hash_words(words))
    assert found.tolist() == [*range(1, 10_001), *[0] * 10_000]


def test_a_long_chinese_text_is_cut_as_its_sentences_are():
    sentence = "中华人民共和国的服务员态度不错。"
    assert tokenise([sentence * 2000]).words == tokenise([sentence]).words * 2000
