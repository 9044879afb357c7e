"""Writes a network as an ONNX graph with 8-bit weights, for one stretch at a time."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer
from torch import Tensor, nn

from windvane.models.arrays import fingerprint
from windvane.models.careful.pieces import MAX_PIECES
from windvane.models.careful.reader import CHECKSUM, MODEL, TOKENISER
from windvane.models.scoring.places import Place
from windvane.models.training.careful.network import Network

_FUSED = "com.microsoft"
"""ONNX Runtime's own operators, each of which does the work of several standard ones."""
_MAX_WEIGHT = 63
"""With more, sums of 8-bit products can overflow on a processor that lacks VNNI."""
_MARGIN = 32
"""Positions for the topic's name, and for the pieces that open and close a stretch."""


def export(network: Network, tokeniser: Tokenizer, folder: Path) -> None:
    """The folder appears whole, since a model is read from it as soon as it is there."""
    new = folder.with_name(f".{folder.name}")
    new.mkdir(parents=True, exist_ok=True)
    tokeniser.save(str(new / TOKENISER), pretty=False)
    with torch.no_grad():
        onnx.save(_model(network), new / MODEL)
    (new / CHECKSUM).write_text(fingerprint([new / MODEL, new / TOKENISER]) + "\n")
    shutil.rmtree(folder, ignore_errors=True)
    new.rename(folder)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor | np.ndarray, **attributes: Any) -> str:
        """A node, whose output's name is returned. An input is such a name, or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        outputs = attributes.pop("outputs", [f"n{len(self.nodes)}"])
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return str(outputs[0])

    def _constant(self, value: Tensor | np.ndarray) -> str:
        array = value if isinstance(value, np.ndarray) else value.detach().contiguous().numpy()
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def dense(self, inputs: str, *layers: nn.Linear) -> str:
        """In 8 bits. Several layers are computed side by side."""
        weights, scales = _in_bytes(torch.cat([layer.weight for layer in layers]), _MAX_WEIGHT)
        bias = torch.cat([layer.bias for layer in layers])
        return self.add("DynamicQuantizeMatMul", inputs, weights.T, scales, "", bias, domain=_FUSED)

    def exact(self, inputs: str, layer: nn.Linear) -> str:
        product = self.add("MatMul", inputs, layer.weight.T)
        return product if layer.bias is None else self.add("Add", product, layer.bias)

    def normalised(self, first: str, second: str, norm: nn.LayerNorm) -> str:
        """Of their sum."""
        total = self.add("Add", first, second)
        return self.add("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)


def _in_bytes(matrix: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    """With a scale for each row."""
    scales = matrix.abs().amax(1).clamp(min=1e-8) / largest
    return (matrix / scales[:, None]).round().to(torch.int8), scales


def _model(network: Network) -> onnx.ModelProto:
    """`Network.forward`, step for step."""
    graph = _Graph()
    hidden = _embedded(graph, network.embeddings)
    hidden = graph.add("Add", hidden, graph.add("Gather", network.places, "places"))
    for layer in network.layers:
        hidden = _layer(graph, hidden, layer, network.heads)

    mentions = graph.add("Equal", "places", np.array(Place.MENTION.value))
    about = graph.add("Or", mentions, graph.add("Equal", "positions", np.array(0)))
    about = graph.add("Unsqueeze", graph.add("Cast", about, to=TensorProto.FLOAT), np.array([1]))
    topic = graph.add("Div", graph.add("MatMul", about, hidden), graph.add("ReduceSum", about))
    features = graph.add(
        "Add", graph.exact(hidden, network.piece), graph.exact(topic, network.topic)
    )
    read = graph.exact(graph.add("Gelu", features, domain=_FUSED), network.readout)
    graph.add("Split", read, axis=-1, outputs=["logits", "raw"])
    graph.add("Softplus", "raw", outputs=["strengths"])

    value = helper.make_tensor_value_info
    inputs = [value(name, TensorProto.INT64, [1, "pieces"]) for name in ("ids", "places")]
    outputs = [value(name, TensorProto.FLOAT, [1, "pieces", 2]) for name in ("logits", "strengths")]
    return helper.make_model(
        helper.make_graph(graph.nodes, "careful", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )


def _embedded(graph: _Graph, embeddings: nn.Module) -> str:
    table, scales = _in_bytes(embeddings.word_embeddings.weight)
    words = graph.add("Cast", graph.add("Gather", table, "ids"), to=TensorProto.FLOAT)
    words = graph.add("Mul", words, graph.add("Gather", scales[:, None], "ids"))
    count = graph.add("Gather", graph.add("Shape", "ids"), np.array(1))
    graph.add("Range", np.array(0), count, np.array(1), outputs=["positions"])
    by_position = embeddings.position_embeddings.weight[: MAX_PIECES + _MARGIN]
    by_position = by_position + embeddings.token_type_embeddings.weight[0]
    return graph.normalised(
        words, graph.add("Gather", by_position, "positions"), embeddings.LayerNorm
    )


def _layer(graph: _Graph, hidden: str, layer: nn.Module, heads: int) -> str:
    own, output = layer.attention.self, layer.attention.output
    parts = [f"{hidden}-{name}" for name in ("query", "key", "value")]
    graph.add("Split", graph.dense(hidden, own.query, own.key, own.value), axis=-1, outputs=parts)
    mixed = graph.add("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
    hidden = graph.normalised(hidden, graph.dense(mixed, output.dense), output.LayerNorm)
    wide = graph.add("Gelu", graph.dense(hidden, layer.intermediate.dense), domain=_FUSED)
    return graph.normalised(hidden, graph.dense(wide, layer.output.dense), layer.output.LayerNorm)
