"""A large encoder, fine-tuned on all the labelled corpora of a language at once."""

import random
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from windvane.models.fast.exact import Matrix
from windvane.models.text.fold import fold
from windvane.models.text.words import Floats, Indices, bounds_of
from windvane.models.training.corpora import Corpora, is_news
from windvane.models.training.device import DEVICE, ON_GPU, half_precision, tensor
from windvane.models.training.examples import CLASSES, Example
from windvane.models.training.recipe import Recipe
from windvane.models.training.sequences import Sequences, sights
from windvane.models.training.teaching.material import RUNNING
from windvane.models.training.tuning import by_depth, fine_tune

_PASSES = {
    RUNNING: 4,
    "targets/news_slant": 4,
    "targets/stance_weibo": 4,
    "intents/clap": 4,
    "targets/news_directed": 1.5,
    "targets/mixed_aspects": 1.5,
    "targets/open_targets": 2.5,
    "targets/finance_entities": 2,
    "targets/finance_negative": 0.2,
    "polarity/shopping": 0.25,
}
_OTHER_PASSES = 3
_CHARACTERS_A_STAR_CORPUS = {"en": 4_000_000, "zh": 2_600_000}
_MOST_STAR_PASSES = 1.5
_EVENED = 0.6
"""How far a rare polarity is made as likely as a common one. Ratings are evened out fully,
and running news not at all."""
_NO_CHANCE = -30
_SWAPPED_NAMES = 0.3
_MAX_PIECES = 288
_TRAINED_PIECES, _ASKED_PIECES = (7000, 48_000) if ON_GPU else (1000, 2000)
_HEAD_RATE, _LAYER_DECAY = 2e-4, 0.97
_FROZEN_SHARE = 0.25
_RATE_BY_WIDTH = 25
"""Divided by the square of the width: a wide encoder must be tuned gently."""


class Teacher(nn.Module):
    """A corpus's logits are the sum of a shared head's and its own."""

    def __init__(self, encoder: str, corpora: Sequence[str], language: str) -> None:
        super().__init__()
        self._corpora, self._language = list(corpora), language
        self._tokeniser = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
        self._tokeniser.no_padding()
        self._tokeniser.no_truncation()
        self.encoder = AutoModel.from_pretrained(
            encoder, add_pooling_layer=False, dtype="float32", attention_probs_dropout_prob=0.0
        )
        layers = self.encoder.encoder.layer
        self._tuned = layers[round(_FROZEN_SHARE * len(layers)) :]
        self.encoder.requires_grad_(False)
        self._tuned.requires_grad_(True)
        self.heads = nn.Linear(self.encoder.config.hidden_size, (1 + len(corpora)) * len(CLASSES))
        nn.init.normal_(self.heads.weight, std=0.002)
        self._absent = np.zeros((len(corpora), len(CLASSES)))
        self.to(DEVICE)

    def forward(self, sequences: Sequences, chosen: Indices) -> Tensor:
        """For each of the chosen sequences, each corpus and each class."""
        (ids,), present = map(tensor, sequences.padded(chosen))
        with half_precision() if self.encoder.dtype == torch.float32 else nullcontext():
            hidden = self.encoder(input_ids=ids, attention_mask=present).last_hidden_state.float()
        mean = (hidden * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        logits: Tensor = self.heads(mean + hidden[:, 0]).unflatten(1, (-1, len(CLASSES)))
        return logits[:, :1] + logits[:, 1:]

    def fit(self, corpora: Corpora, recipe: Recipe, checkpoint: Path) -> None:
        """A class's prior is added to its logit here, and so is left out of the answers (Menon et
        al. 2021). A class that a corpus lacks has no chance in it."""
        chance = np.random.default_rng(recipe.seed)
        examples = list(chain(*corpora.values()))
        sources = np.arange(len(corpora)).repeat([len(rows) for rows in corpora.values()])
        classes = np.array([example.class_number for example in examples])
        passes = np.concatenate([self._passes(name, rows) for name, rows in corpora.items()])
        seen = sights(passes * min(1, recipe.effort) ** 0.5, chance)
        counts = np.zeros((len(corpora), len(CLASSES)))
        np.add.at(counts, (sources[seen], classes[seen]), 1)
        evened = [
            1 if name.startswith("stars/") else 0 if name == RUNNING else _EVENED
            for name in corpora
        ]
        self._absent = np.where(counts, 0.0, _NO_CHANCE)
        priors = tensor(np.log(counts + 1) * np.array(evened)[:, None] + self._absent)

        swapping = random.Random(recipe.seed)
        shown = [_renamed(examples[n], self._corpora[sources[n]], corpora, swapping) for n in seen]
        sequences = self.sequences(shown)

        def loss_of(batch: Indices) -> Tensor:
            source, label = tensor(sources[seen[batch]]), tensor(classes[seen[batch]])
            logits = self(sequences, batch)[tensor(np.arange(len(batch))), source]
            return functional.cross_entropy(logits + priors[source], label)

        rate = _RATE_BY_WIDTH / self.heads.in_features**2
        groups = by_depth(self._tuned, rate, _LAYER_DECAY)
        groups.append({"params": list(self.heads.parameters()), "lr": _HEAD_RATE})
        batches = sequences.shuffled(np.arange(len(seen)), _TRAINED_PIECES, chance)
        recipe.progress(f"the teacher learns from {sequences.bounds[-1]:,} pieces")
        fine_tune(self, groups, batches, loss_of, checkpoint, recipe)
        if ON_GPU:
            self.encoder.half()

    @torch.inference_mode()
    def answers(self, sequences: Sequences, manners: Sequence[str]) -> Matrix:
        """Log-probabilities, for each of these corpora, each sequence and each class."""
        heads = [self._corpora.index(name) for name in manners]
        batches = list(sequences.by_length(np.arange(len(sequences.bounds) - 1), _ASKED_PIECES))
        logits = torch.cat([self(sequences, batch) for batch in batches])[:, heads]
        found: Matrix = (logits + tensor(self._absent[heads])).log_softmax(2).cpu().numpy()
        return found[np.concatenate(batches).argsort()].swapaxes(0, 1)

    def sequences(self, examples: Sequence[Example]) -> Sequences:
        """A long text keeps its start and its end."""
        encodings = self._tokeniser.encode_batch_fast(list(map(self._prompt, examples)))
        half = _MAX_PIECES // 2
        every = (encoding.ids for encoding in encodings)
        kept = [ids[:half] + ids[-half:] if len(ids) > _MAX_PIECES else ids for ids in every]
        ids = np.fromiter(chain.from_iterable(kept), np.int32)
        return Sequences(ids[None], bounds_of(list(map(len, kept))))

    def _prompt(self, example: Example) -> str | tuple[str, str]:
        plain = fold if self._language == "zh" else str
        text = " ".join(
            (f"{example.title}: {example.text}" if example.title else example.text).split()
        )
        if not example.target:
            return plain(text)
        return plain(example.target), plain(text.replace(example.target, f"[ {example.target} ]"))

    def _passes(self, name: str, corpus: Sequence[Example]) -> Floats:
        """For each row. Rare ratings are drawn more often."""
        if not name.startswith("stars/"):
            return np.full(len(corpus), _PASSES.get(name, _OTHER_PASSES))
        classes = np.array([example.class_number for example in corpus])
        rarity = np.bincount(classes)[classes] ** -0.5
        characters = sum(len(example.text) for example in corpus)
        passes = min(_MOST_STAR_PASSES, _CHARACTERS_A_STAR_CORPUS[self._language] / characters)
        drawn: Floats = passes * rarity / rarity.mean()
        return drawn


def _renamed(example: Example, name: str, corpora: Corpora, chance: random.Random) -> Example:
    """Some targets in news take another's name, so that none comes to be good or bad in itself."""
    of_names = name == RUNNING or (is_news(name) and not name.endswith(("weibo", "open_targets")))
    if not (example.target and of_names and chance.random() < _SWAPPED_NAMES):
        return example
    other = str(chance.choice(corpora[name]).target)
    return replace(example, text=example.text.replace(example.target, other), target=other)
