"""A pretrained encoder under a head that scores words, so that their sum is the verdict."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from windvane.models.careful.pieces import EXCERPT
from windvane.models.careful.verdict import NEUTRAL_LOGIT
from windvane.models.scoring.places import Place

_HEAD_WIDTH = 256
_MARK_SCALE = 0.15


class Network(nn.Module):
    def __init__(self, encoder: str, pieces: Sequence[int], layers: int) -> None:
        """It keeps these of the encoder's pieces, and so many of its lowest layers."""
        super().__init__()
        model = AutoModel.from_pretrained(encoder, add_pooling_layer=False, hidden_dropout_prob=0.0)
        self.heads = model.config.num_attention_heads
        self.embeddings, self.layers = model.embeddings, model.encoder.layer[:layers]
        table = self.embeddings.word_embeddings.weight[list(pieces)].detach()
        self.embeddings.word_embeddings = nn.Embedding.from_pretrained(table)
        self.embeddings.requires_grad_(False)
        width = model.config.hidden_size
        self.places = nn.Parameter(torch.zeros(EXCERPT + 1, width))
        self.places.data[[Place.MENTION, EXCERPT]] = _MARK_SCALE * torch.randn(2, width)
        self.piece = nn.Linear(width, _HEAD_WIDTH)
        self.topic = nn.Linear(width, _HEAD_WIDTH, bias=False)
        self.readout = nn.Linear(_HEAD_WIDTH, 4)
        self.readout.bias.data[2:] = NEUTRAL_LOGIT - 0.5

    def forward(self, ids: Tensor, places: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """For each piece, against and for: the logit of its share, and the strength it reads."""
        hidden = self.embeddings(input_ids=ids)
        hidden = hidden + functional.one_hot(places, len(self.places)).float() @ self.places
        for layer in self.layers:
            hidden = self._layer(layer, hidden, present)
        about = (places == Place.MENTION).float()
        about[:, 0] = 1
        topic = (hidden * about[..., None]).sum(1) / about.sum(1, keepdim=True)
        features = functional.gelu(self.piece(hidden) + self.topic(topic)[:, None])
        with torch.autocast(ids.device.type, enabled=False):
            logits, strengths = self.readout(features.float()).split(2, -1)
        return logits, functional.softplus(strengths)

    def _layer(self, layer: nn.Module, hidden: Tensor, present: Tensor) -> Tensor:
        """BERT's, without dropout."""
        attention, own = layer.attention, layer.attention.self
        parts = [part(hidden) for part in (own.query, own.key, own.value)]
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        mixed = attention.output.dense(mixed.transpose(1, 2).flatten(2))
        hidden = attention.output.LayerNorm(hidden + mixed)
        wide = functional.gelu(layer.intermediate.dense(hidden))
        outputs: Tensor = layer.output.LayerNorm(hidden + layer.output.dense(wide))
        return outputs
