"""The one entry point of `windvane retrain --only holders`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from windvane.models.arrays import Arrays, pack_words, write_arrays
from windvane.models.holders.news_tagger import PREFIX, news_features
from windvane.models.holders.surroundings import SURROUNDINGS
from windvane.models.holders.tagger import SHAPES, SUFFIXES, Floats, Tag, features
from windvane.models.holders.training.examples import OPERATORS, made_up
from windvane.models.holders.training.labels import Article, Labelled, label, read_articles
from windvane.models.holders.training.student import Inputs, fit_student
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import hash_words
from windvane.models.training.corpora import read_rows
from windvane.models.training.device import prepare_training

WordVectors = Callable[[Sequence[str]], Floats]

_WIDTH, _EPOCHS = 32, 5
_NEWS_WIDTH, _NEWS_EPOCHS = 64, 18
_VECTOR_SIZE = 192
_REVIEWS_A_FILE = 800
_MADE_UP_AN_ARTICLE = 15
_OTHER_NEWS = "targets/en/news_*", "targets/en/finance_headlines", "polarity/en/editorials"
_UNKNOWN = SHAPES + SUFFIXES
_AMERICAN_Z = re.compile("(?<=...i)z(?=e[sd]?$|ing$)")


def train_holders(data: Path, folder: Path, seed: int = 0) -> Path:
    """Writes `holders.npz` into `folder`, from a data folder laid out as in docs/models.md."""
    from windvane.models.holders.training import teacher

    prepare_training(seed)
    articles, _ = read_articles(data)
    labelled = prepared(articles, sample_reviews(data, seed), other_news(data), seed)
    labelled = teacher.with_guesses(labelled, teacher.tuned(labelled, seed))
    path = folder / "holders.npz"
    write_arrays(path, fit(labelled, teacher.word_vectors, teacher.known_words(), seed))
    return path


def sample_reviews(data: Path, seed: int) -> list[str]:
    random, reviews = np.random.default_rng(seed), []
    for path in sorted((data / "stars" / "en").glob("*.train.jsonl.gz")):
        rows = list(read_rows(path))
        reviews += [rows[row]["text"] for row in random.permutation(len(rows))[:_REVIEWS_A_FILE]]
    return reviews


def other_news(data: Path) -> list[str]:
    """The texts of other tasks' training sets, without their labels."""
    paths = (path for name in _OTHER_NEWS for path in data.glob(f"{name}.train.jsonl.gz"))
    return sorted({row["text"] for path in paths for row in read_rows(path)})


def prepared(
    articles: Sequence[Article], reviews: Sequence[str], others: Sequence[str], seed: int
) -> Labelled:
    examples = made_up(articles, reviews, _MADE_UP_AN_ARTICLE * len(articles), seed)
    return label(articles, reviews, examples, others)


def fit(labelled: Labelled, vectors: WordVectors, more_words: Iterable[str], seed: int) -> Arrays:
    """The arrays that `EnglishHolders` reads. The news tagger also knows `more_words`."""
    tokens = labelled.tokens
    counts = Counter(tokens.words[: len(tokens) - len(labelled.tokens_of(labelled.unlabelled))])
    words = sorted(word for word, count in counts.items() if count >= 3 and len(word) <= 20)
    news_words = sorted({*words, *set(more_words).difference(_british(words))})
    news = _fit_news_tagger(labelled, news_words, vectors, seed)
    arrays = _fit_tagger(labelled, words, vectors, seed)
    return arrays | {PREFIX + name: array for name, array in news.items()}


def _fit_tagger(labelled: Labelled, words: list[str], vectors: WordVectors, seed: int) -> Arrays:
    tokens, vocabulary = labelled.tokens, Vocabulary(words)
    rows = features(tokens, np.arange(len(tokens)), tokens.sentence_bounds, vocabulary)
    inputs = Inputs(rows, _UNKNOWN, _condensed(vectors(words)))
    arrays = fit_student(labelled, inputs, _WIDTH, _EPOCHS, seed)
    del arrays["by_distance"]  # here pointing only helps training
    arrays |= {name: arrays[name][..., : Tag.CONTINUES] for name in ("output", "output_bias")}
    arrays |= _gate(labelled, vocabulary)
    spellings = _add_british(words, arrays, ["table", "operator_share", "news_odds"])
    return arrays | {"words": np.array(spellings)}


def _fit_news_tagger(
    labelled: Labelled, words: list[str], vectors: WordVectors, seed: int
) -> Arrays:
    tokens = labelled.tokens
    rows = news_features(tokens, np.arange(len(tokens)), tokens.sentence_bounds, Vocabulary(words))
    inputs = Inputs(rows, SURROUNDINGS + _UNKNOWN, _condensed(vectors(words)))
    arrays = fit_student(labelled, inputs, _NEWS_WIDTH, _NEWS_EPOCHS, seed)
    arrays["words"] = pack_words(_add_british(words, arrays, ["table"]))
    table = arrays["table"].astype(np.float32)
    scale = np.abs(table).max(axis=0) / 127
    return arrays | {"table": np.rint(table / scale).astype(np.int8), "scale": scale}


def _condensed(vectors: Floats) -> Floats:
    """Their principal components, half whitened."""
    centred = vectors - vectors.mean(0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    components, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    kept = (components * np.sqrt(sizes))[:, :_VECTOR_SIZE]
    return np.asarray(kept / kept.std(), np.float32)


def _gate(labelled: Labelled, vocabulary: Vocabulary) -> Arrays:
    """How often each word is an operator, and the log odds that it gives for news over reviews."""
    words = vocabulary.find(labelled.tokens.hashes)
    in_news = labelled.tokens_of(labelled.articles)
    news, reviews, operators = (
        np.bincount(words[part], minlength=len(vocabulary))
        for part in (
            in_news,
            labelled.tokens_of(labelled.reviews),
            in_news[labelled.tags[in_news, Tag.OPERATOR] >= 0.5],
        )
    )
    share = operators / (news + reviews + 1)
    share[[False, *(word in OPERATORS for word in vocabulary.words)]] = 1
    share[[True, *(not word.isalpha() and word != ":" for word in vocabulary.words)]] = 0
    odds = np.log((news + 2) / news.sum()) - np.log((reviews + 2) / reviews.sum())
    return {"operator_share": share.astype(np.float16), "news_odds": odds.astype(np.float16)}


def _british(words: Sequence[str]) -> dict[str, str]:
    """The American word for each British spelling that is not among the words."""
    known = set(words)
    spelt = {_AMERICAN_Z.sub("s", word): word for word in words}
    return {british: word for british, word in spelt.items() if british not in known}


def _add_british(words: list[str], arrays: Arrays, names: Iterable[str]) -> list[str]:
    """The articles are American, so "criticised" takes the rows of "criticized". All the words."""
    british = _british(words)
    from_the_end = Vocabulary(words).find(hash_words(list(british.values()))) - 1 - len(words)
    for name in names:
        arrays[name] = np.concatenate([arrays[name], arrays[name][from_the_end]])
    return [*words, *british]
