"""SigLIP's two towers as ONNX graphs."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from stdetect.verifier.builder import RUNTIME, Graph, WeightGraph
from stdetect.verifier.crops import SIDE, mouth_weights
from stdetect.verifier.runtime import Sidecar

_WIDTH, _HEADS, _LAYERS, _PATCH = 768, 12, 12, 16


class _Tower(WeightGraph):
    def normalised(self, x: str, name: str) -> str:
        return self("LayerNormalization", x, *self.layer(name), epsilon=1e-6)

    def feed_forward(self, x: str, norm: str, name: str) -> str:
        hidden = self("FastGelu", self.linear(self.normalised(x, norm), *self.layer(f"{name}.fc1")), domain=RUNTIME)
        return self("Add", x, self.linear(hidden, *self.layer(f"{name}.fc2")))

    def encoder(self, x: str) -> str:
        for name in (f"encoder.layers.{number}" for number in range(_LAYERS)):
            normal = self.normalised(x, f"{name}.layer_norm1")
            projections = [self.linear(normal, *self.layer(f"{name}.self_attn.{part}_proj")) for part in "qkv"]
            attended = self("MultiHeadAttention", *projections, num_heads=_HEADS, domain=RUNTIME)
            x = self("Add", x, self.linear(attended, *self.layer(f"{name}.self_attn.out_proj")))
            x = self.feed_forward(x, f"{name}.layer_norm2", f"{name}.mlp")
        return x


def averaging_graph(sidecar: Sidecar) -> bytes:
    """The mean of each row of a 64 x 64 matrix, with every int8 weight at its largest."""
    graph = Graph(sidecar, int8=True)
    means = graph.linear("input", np.full((64, 64), 1 / 64, np.float32), np.zeros(64, np.float32))
    return graph.serialised(TensorProto.FLOAT, means, input=[64, 64])


def image_graph(tensors: Path, sidecar: Sidecar, *, int8: bool) -> bytes:
    """From one `network_input` to SigLIP's embedding, followed by the mean token around the mouth."""
    tower = _Tower(tensors, "vision_model.", sidecar, int8)
    across = SIDE // _PATCH
    blocks = tower("Transpose", tower("Reshape", "input", [across, _PATCH, across, _PATCH * 3]), perm=[0, 2, 1, 3])
    kernels, bias = tower.layer("embeddings.patch_embedding")
    kernels = kernels.transpose(2, 3, 1, 0).reshape(-1, _WIDTH)
    patches = tower("MatMul", tower("Reshape", blocks, [1, across * across, -1]), kernels)
    tokens = tower.encoder(tower("Add", patches, tower.tensor("embeddings.position_embedding.weight") + bias))
    mouth = tower("MatMul", mouth_weights(across).reshape(1, -1), tower("LpNormalization", tokens))
    whole = tower("LpNormalization", _pooled(tower, tower.normalised(tokens, "post_layernorm")))
    return tower.serialised(TensorProto.FLOAT, tower("Concat", whole, mouth, axis=1), input=[SIDE, SIDE, 3])


def _pooled(tower: _Tower, tokens: str) -> str:
    """Attention with one fixed query, so tokens are mixed first and only the mixtures are projected."""
    weights = tower.tensor("head.attention.in_proj_weight").reshape(3, _HEADS, -1, _WIDTH)
    biases = tower.tensor("head.attention.in_proj_bias").reshape(3, _HEADS, -1)
    query = (weights[0] @ tower.tensor("head.probe").ravel() + biases[0]) * (_WIDTH // _HEADS) ** -0.5
    logits = tower("MatMul", np.einsum("hd,hdw->hw", query, weights[1]), tower("Transpose", tokens, perm=[0, 2, 1]))
    mixtures = tower("Reshape", tower("MatMul", tower("Softmax", logits), tokens), [_HEADS, 1, _WIDTH])
    values = tower("Reshape", tower("MatMul", mixtures, weights[2].transpose(0, 2, 1)), [1, 1, _WIDTH])
    attended = tower.linear(tower("Add", values, biases[2].ravel()), *tower.layer("head.attention.out_proj"))
    return tower.feed_forward(attended, "head.layernorm", "head.mlp")


def text_graph(tensors: Path, sidecar: Sidecar) -> bytes:
    """From rows of token numbers to their embeddings."""
    tower = _Tower(tensors, "text_model.", sidecar, int8=False)
    positions = tower.tensor("embeddings.position_embedding.weight")
    words = tower("Gather", tower.tensor("embeddings.token_embedding.weight"), "input")
    tokens = tower.normalised(tower.encoder(tower("Add", words, positions)), "final_layer_norm")
    last = tower("Gather", tokens, np.array(-1, np.int64), axis=1)
    embeddings = tower("LpNormalization", tower.linear(last, *tower.layer("head")))
    return tower.serialised(TensorProto.INT64, embeddings, input=[None, len(positions)])
