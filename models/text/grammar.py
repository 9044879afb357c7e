"""The small closed classes of words, and the clauses and negations that they mark out."""

from enum import IntFlag
from functools import cached_property

import numpy as np

from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import (
    Flags,
    Indices,
    Kind,
    among,
    bounds_at,
    bounds_of,
    distinct,
    flagged,
    hash_words,
    lengths_of,
    ranges,
    runs_of,
)

NEGATION_SCOPE = 6
"""How many tokens of its clause a negator reaches."""


class Role(IntFlag):
    NEGATOR = 1
    IDIOM = 2
    """Straight after a negator, cancels it: "not only", "without doubt", "can't wait"."""
    PAUSE = 4
    CONTRAST = 8
    PLAIN = 16
    """Shapes the scores of its neighbours and has none itself: "the", "very", 的."""
    THING = 32
    """Refers back to a thing."""
    PERSON = 64
    DETERMINER = 128
    ORGANISATION = 256
    """After a determiner, refers back: "the company", 该 公司."""
    JOINER = 512
    """Ends the scope of a negator: "no noise and a fine view"."""
    NAME_LEAD = 1024
    """Capitalised words after it are a name: "at Best Buy"."""
    NAME_END = 2048
    """Capitalised words before it are a name: "Paradise Hotel"."""
    VERB = 4096
    """Capitalised words before it are its subject, and so a name: "Best Buy has"."""
    OBJECT = 8192
    """The word before it is taken for a verb: "Best Buy lost my order"."""


_WORDS = {
    Role.NEGATOR: """not no never neither nor none nothing nobody without hardly barely scarcely
        cannot can't couldn't won't wouldn't shouldn't don't doesn't didn't isn't aren't wasn't
        weren't hasn't haven't hadn't ain't mustn't cant couldnt wont wouldnt shouldnt dont doesnt
        didnt isnt arent wasnt werent hasnt havent aint
        不 没 没有 无 未 别 非 勿 不是 不会 不能 不太 不大 不要 不够 不算 不再 不曾 不必 不用 不可
        不怎么 不很 从不 从未 从没 绝不 决不 毫不 毫无 并不 并非 并未 并无 绝非 绝无 未能 尚未 无法
        没法 没什么 没啥 难以 很难说 算不上 谈不上 称不上 说不上 不见得 不觉得""",
    Role.IDIOM: "only just doubt wonder but wait beat question 疑问 想到 话说 得说 话",
    Role.PAUSE: ", ; : ( ) — – | 。 ! ?",
    Role.CONTRAST: """but however although though while whereas yet except
        但 但是 不过 可是 然而 只是 而 虽然 尽管""",
    Role.PLAIN: """a an the this that these those i me my we us our you your he him his she her it
        its they them their 's i'm i've i'd i'll we're we've you're they're is are was were be been
        being am do does did have has had will would and or of to in at for with as from by on
        which who whom whose there here very really so extremely quite rather also but
        however although though while whereas said says say
        的 地 得 了 着 是 在 和 与 及 或 我 你 他 她 它 我们 你们 他们 这 那 这个 那个 这家 这款
        这种 一个 个 也 都 就 还 又 很 非常 十分 特别 比较 挺 真 真的 太 更 最 有点 但 但是
        不过 可是 而 而且 却 把 吗 呢 吧 啊 说 表示 指出 认为 觉得 已经 仍然 依旧 依然 更是 甚至
        确实 的确 其实 算是 作为 成为 为了 因 最后 过去 还有""",
    Role.JOINER: "and because since 而且 并且 所以 因为 还 也 又",
    Role.THING: "it its they their 它 它们 其 他们 该 该项 该款 该车 该店 该市 该行 此举 此项",
    Role.PERSON: "he she his her 他 她",
    Role.NAME_LEAD: """at from in to by near on via called named outside opposite through into about
        than like my her his ordered bought purchased watched read tried played visited""",
    Role.VERB: "is was has had does did will said says 's sells opens starts announced",
    Role.OBJECT: "me my us our its their",
    Role.NAME_END: """street st road rd avenue ave lane square park bay beach island valley hill
        hills hotel inn resort lodge cafe bar grill store market mall bank airlines inc ltd corp co
        group foods motors school college university hospital church station""",
    Role.DETERMINER: "the this 这 这家 这款 这个 这项",
    Role.ORGANISATION: """company firm brand group product device app plan project policy proposal
        公司 企业 品牌 产品 计划 政策 方案""",
}
_CLASSES = {role.value: set(words.split()) for role, words in _WORDS.items()}
_VOCABULARY = Vocabulary(sorted(set().union(*_CLASSES.values())))
_ROLES = np.array(
    [
        sum(role for role, words in _CLASSES.items() if word in words)
        for word in ["", *_VOCABULARY.words]
    ],
    np.uint16,
)
_ARTICLE, _THE = hash_words(["a", "the"])
_FAR, _FROM, _NOWHERE, _NEAR = hash_words(["far", "from", "nowhere", "near"])
_UNABLE = hash_words(["can't", "cant", "cannot", "couldn't", "not"])
_PRAISING = hash_words(["recommend", "praise", "thank"])
_ENOUGH = hash_words(["enough", "more"])
[_HARD] = hash_words(["难"])
_JUDGING = hash_words(["称", "称得上", "称为", "算", "算是", "算得上", "说", "说是", "谈得上"])
_TITLE_MARKS = hash_words(["《", "》"])
_MAX_NAME_TOKENS = 12
NEGATORS = tuple(_WORDS[Role.NEGATOR].split())


class Grammar:
    """Flags for each token of a batch.

    >>> from windvane.models.text.tokens import tokenise
    >>> tokens = tokenise(["Not only cheap, but not very loud"])
    >>> [word for word, flag in zip(tokens.words, Grammar(tokens).negated) if flag]
    ['very', 'loud']
    """

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._roles = _ROLES.take(_VOCABULARY.find(tokens.hashes))

    def has(self, role: Role) -> Flags:
        """With several roles, any of them."""
        return np.asarray((self._roles & role.value) != 0)

    @cached_property
    def opens_clause(self) -> Flags:
        tokens = self._tokens
        opens = self.has(Role.CONTRAST)
        opens[1:] |= self.has(Role.PAUSE)[:-1]
        han = tokens.kinds == Kind.HAN.value  # in Chinese, a space does the work of a comma
        opens[1:] |= han[1:] & han[:-1] & (tokens.starts[1:] > tokens.ends[:-1])
        marks = tokens.kinds == Kind.MARK.value  # a clause opens at a word: `, "good"`
        opens[tokens.sentence_bounds[:-1]] = False  # or the text before would have a say
        opens[1:] |= opens[:-1] & marks[:-1]
        opens &= ~marks
        opens[tokens.sentence_bounds[:-1]] = True
        return opens

    @cached_property
    def clause_bounds(self) -> Indices:
        return bounds_at(self.opens_clause)

    @cached_property
    def negators(self) -> Indices:
        """The tokens that negate. Idioms that only look negated are left out."""
        words, phrases = self._negating_words(), np.append(self._distances(), self._doubts())
        return distinct(np.append(words, phrases)) if len(phrases) else words

    def _negating_words(self) -> Indices:
        if not len(found := flagged(self.has(Role.NEGATOR))):
            return found
        following = found + 1 + (self._tokens.hashes.take(found + 1, mode="clip") == _ARTICLE)
        sentences = np.append(self._tokens.sentence_of, [-1, -1])
        idiom = self.has(Role.IDIOM).take(following, mode="clip")
        found = found[~(idiom & (sentences[following] == sentences[found]))]
        negating: Indices = found[~self._praise_enough(found)]
        return negating

    def _praise_enough(self, negators: Indices) -> Flags:
        """Which of them open "can't recommend it enough", which is praise."""
        tokens, hashes = self._tokens, self._tokens.hashes
        praising = among(hashes[negators], _UNABLE)
        praising &= among(hashes.take(negators + 1, mode="clip"), _PRAISING)
        for number in flagged(praising):
            first = negators[number]
            stop = self.clause_bounds[self.clause_bounds.searchsorted(first, "right")]
            words = hashes[first:stop][tokens.kinds[first:stop] != Kind.MARK.value]
            praising[number] = _ENOUGH[0] in words or words[-1] == _ENOUGH[1]
        return praising

    def _distances(self) -> Indices:
        """The last word of "far from perfect"; not of "far from the sea" or "not far from"."""
        hashes, sentence_of = self._tokens.hashes, self._tokens.sentence_of
        found = flagged((hashes[:-2] == _FAR) | (hashes[:-2] == _NOWHERE))
        if not len(found):
            return found
        paired = hashes[found + 1] == np.where(hashes[found] == _FAR, _FROM, _NEAR)
        found = found[paired & (sentence_of[found + 2] == sentence_of[found])]
        roles = self._roles[found + 2] & (Role.PLAIN | Role.DETERMINER).value
        denied = self._roles[found - 1] & Role.NEGATOR.value > 0
        denied &= (found > 0) & (sentence_of[found - 1] == sentence_of[found])
        lasts: Indices = found[(roles == 0) & ~denied & ~self._tokens.capitalised[found + 2]] + 1
        return lasts

    def _doubts(self) -> Indices:
        """The last word of 很难 称得上 and 难 算: "can hardly be called"."""
        hashes, sentence_of = self._tokens.hashes, self._tokens.sentence_of
        if not len(found := flagged(hashes[:-1] == _HARD)):
            return found
        judged = among(hashes[found + 1], _JUDGING) & (sentence_of[found + 1] == sentence_of[found])
        lasts: Indices = found[judged] + 1
        return lasts

    @cached_property
    def scopes(self) -> Indices:
        """How many tokens each of the negators governs."""
        stops = bounds_at(self.opens_clause | self.has(Role.JOINER))
        ends = stops[stops.searchsorted(self.negators, "right")]
        scopes: Indices = np.minimum(ends - self.negators - 1, NEGATION_SCOPE)
        return scopes

    @cached_property
    def negated(self) -> Flags:
        negated = np.zeros(len(self._tokens), bool)
        if len(self.negators):
            negated[ranges(self.negators + 1, self.scopes)] = True
        return negated

    @cached_property
    def scorable(self) -> Flags:
        """The tokens that can carry opinion.

        In "not good" the score belongs to "good"; in "I would not." it can only go to "not".
        """
        scorable: Flags = (self._tokens.kinds != Kind.MARK.value) & ~self.has(Role.PLAIN)
        scorable[self.names] = False
        if len(negators := self.negators):
            before = bounds_of(scorable.view(np.uint8))
            scorable[negators[before[negators + 1 + self.scopes] > before[negators + 1]]] = False
        return scorable

    @cached_property
    def names(self) -> Indices:
        """The tokens of "at Best Buy", "Great Portland Street" and 《幸福之家》."""
        return np.concatenate([self._capitalised_names(), self._titles()])

    def _capitalised_names(self) -> Indices:
        """Capitals say nothing in a sentence that is mostly in them, as a headline is."""
        tokens, sentence_of = self._tokens, self._tokens.sentence_of
        capitals = flagged(tokens.capitalised & ~self.has(Role.PLAIN | Role.NEGATOR))
        runs = runs_of(capitals + sentence_of[capitals] - np.arange(len(capitals)))
        firsts, lengths = capitals[runs[:-1]], lengths_of(runs)
        firsts, lengths = firsts[lengths > 1], lengths[lengths > 1]
        if not len(firsts):
            return firsts
        sentences = sentence_of[firsts]
        start, stop = tokens.sentence_bounds[sentences], tokens.sentence_bounds[sentences + 1]
        lead = firsts - 1 - (tokens.hashes[firsts - 1] == _THE)
        named = (lead >= start) & (self._roles.take(lead, mode="clip") & Role.NAME_LEAD.value > 0)
        named &= ~tokens.capitalised.take(lead, mode="clip") | (lead == start)
        named |= (self._roles[firsts + lengths - 1] & Role.NAME_END.value > 0) & (firsts > start)
        named |= (self._roles[firsts + lengths - 1] & Role.NAME_END.value > 0) & (lengths > 2)
        named |= self._are_subjects(firsts + lengths, stop)
        counts = np.bincount(sentence_of[tokens.capitalised], minlength=len(tokens.sentence_bounds))
        named &= (counts[sentences] - lengths) * 2 < stop - start - lengths - 1
        return ranges(firsts[named], lengths[named])

    def _titles(self) -> Indices:
        tokens, sentence_of = self._tokens, self._tokens.sentence_of
        if not len(marks := flagged(among(tokens.hashes, _TITLE_MARKS))):
            return marks
        left, right = marks[:-1], marks[1:]
        titled = (tokens.hashes[left] == _TITLE_MARKS[0]) & (right - left <= _MAX_NAME_TOKENS)
        titled &= sentence_of[left] == sentence_of[right]
        return ranges(left[titled], (right - left)[titled])

    def _are_subjects(self, ends: Indices, stops: Indices) -> Flags:
        """Whether a verb stands at each end, within the sentence that stops there."""
        word, after = (self._roles.take(ends + step, mode="clip") for step in (0, 1))
        letters = self._tokens.kinds.take(ends, mode="clip") == Kind.LETTER.value
        verbs = (word & Role.VERB.value > 0) | (
            letters & (word == 0) & (after & Role.OBJECT.value > 0)
        )
        subjects: Flags = verbs & (ends + 1 < stops)
        return subjects

    def among_first(self, count: int, flags: Flags) -> Indices:
        """For each sentence, the earliest of its first tokens that is flagged, or -1."""
        found = flagged(flags)
        sentences = self._tokens.sentence_of[found]
        early = found - self._tokens.sentence_bounds[sentences] < count
        earliest = np.full(len(self._tokens.sentence_bounds) - 1, -1)
        earliest[sentences[early][::-1]] = found[early][::-1]
        return earliest
