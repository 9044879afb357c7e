"""A small transformer, tuned on the labelled articles, that labels further news for the taggers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from windvane.models.holders.news_tagger import chances
from windvane.models.holders.pointer import pointed
from windvane.models.holders.surroundings import SURROUNDINGS, surroundings
from windvane.models.holders.tagger import Floats, Tag, sentence_tokens
from windvane.models.holders.training.labels import Labelled
from windvane.models.holders.training.lessons import Learner, batches, teach
from windvane.models.text.tokens import Tokens
from windvane.models.text.vocabulary import Vocabulary
from windvane.models.text.words import Indices, flagged, lengths_of

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_EPOCHS = 2
_ENCODER_RATE, _HEAD_RATE = 3e-4, 1e-3
_LIKELY_CUE = 0.1


def known_words() -> list[str]:
    """The whole English words among the encoder's pieces."""
    pieces = AutoTokenizer.from_pretrained(ENCODER).get_vocab()
    return sorted(piece for piece in pieces if piece.isascii() and piece.isalpha())


def word_vectors(words: Sequence[str]) -> Floats:
    """The mean of the encoder's vectors for each word's pieces."""
    table = AutoModel.from_pretrained(ENCODER).get_input_embeddings().weight.detach().numpy()
    tokeniser = AutoTokenizer.from_pretrained(ENCODER)
    pieces = tokeniser(list(words), add_special_tokens=False)["input_ids"]
    return np.stack([table[ids or [tokeniser.unk_token_id]].mean(0) for ids in pieces])


def tuned(labelled: Labelled, seed: int) -> "Teacher":
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    teacher, lessons = Teacher(labelled.tokens), []
    for _ in range(_EPOCHS):
        alike = _by_length(labelled, random.permutation(labelled.articles))
        lessons += [alike[number] for number in random.permutation(len(alike))]
    groups = [
        {"params": teacher.encoder.parameters(), "lr": _ENCODER_RATE},
        {"params": teacher.parameters(recurse=False), "lr": _HEAD_RATE},
    ]
    teach(teacher, torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), labelled, lessons)
    return teacher


def with_guesses(labelled: Labelled, teacher: "Teacher") -> Labelled:
    """Unlabelled sentences get the teacher's chances for tags, and the articles half of them."""
    tags, holders = labelled.tags.copy(), labelled.holders.copy()
    by_distance = teacher.by_distance.detach().numpy()
    for sentences in _by_length(labelled, np.append(labelled.articles, labelled.unlabelled)):
        chosen, bounds = sentence_tokens(labelled.tokens, sentences)
        with torch.inference_mode():
            outputs = teacher(chosen, bounds).numpy()
        tags[chosen] = chances(outputs[:, : len(Tag)])
        if len(cues := flagged(tags[chosen, Tag.CUE] > _LIKELY_CUE)):
            firsts, stops, _ = pointed(outputs, cues, bounds, by_distance)
            held = tags[chosen[firsts], Tag.HOLDER] > _LIKELY_CUE
            holders[chosen[cues[held]]] = np.stack([firsts - cues, stops - cues], axis=1)[held]
    known, linked = labelled.tokens_of(labelled.articles), labelled.holders.any(axis=1)
    tags[known] = (tags[known] + labelled.tags[known]) / 2
    holders[linked] = labelled.holders[linked]
    return replace(labelled, tags=tags, holders=holders)


def _by_length(labelled: Labelled, sentences: Indices) -> list[Indices]:
    """Batches that need little padding."""
    lengths = lengths_of(labelled.tokens.sentence_bounds)[sentences]
    return batches(labelled, sentences[lengths.argsort(kind="stable")])


class Teacher(Learner):
    """It reads one vector for each of our tokens, so its output needs no aligning."""

    def __init__(self, tokens: Tokens) -> None:
        encoder = AutoModel.from_pretrained(
            ENCODER, hidden_dropout_prob=0, attention_probs_dropout_prob=0
        )
        super().__init__(encoder.config.hidden_size)
        self.encoder = encoder
        self.surroundings = torch.nn.Parameter(torch.zeros(SURROUNDINGS, len(self.output)))
        words = sorted(set(tokens.words))
        self._vectors = torch.from_numpy(word_vectors(["[CLS]", *words, "[SEP]"]))
        self._words = Vocabulary(words).find(tokens.hashes)
        self._around = surroundings(tokens, np.arange(len(tokens)), tokens.sentence_bounds)

    def forward(self, chosen: Indices, bounds: Indices) -> torch.Tensor:
        lengths = torch.from_numpy(lengths_of(bounds))[:, None]
        places = torch.arange(int(lengths.max()) + 2)
        inside = (places > 0) & (places <= lengths)
        inputs = self._vectors[torch.where(places == 0, 0, -1)].repeat(len(lengths), 1, 1)
        around = self.surroundings[torch.from_numpy(self._around[:, chosen])].sum(0)
        inputs[inside] = self._vectors[self._words[chosen]] + around
        with torch.autocast("cpu", torch.bfloat16):
            encoded = self.encoder(inputs_embeds=inputs, attention_mask=places <= lengths + 1)
        return self.outputs(encoded.last_hidden_state[inside])
