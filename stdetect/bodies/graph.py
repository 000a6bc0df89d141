"""DETR (Carion et al., 2020) as an ONNX graph that looks for people only."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from stdetect.verifier.builder import RUNTIME, WeightGraph
from stdetect.verifier.runtime import Sidecar

_BLOCKS = (3, 4, 6, 3)  # of ResNet-50, by stage
_BACKBONE = "model.backbone.conv_encoder.model"
_WIDTH, _HEADS, _LAYERS = 256, 8, 6
_PERSON = 1


class _Detr(WeightGraph):
    def convolved(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        """With the batch normalisation that follows folded in."""
        kernels = self.tensor(f"{name}.weight")
        scale, shift = self.layer(norm)
        scale = scale / np.sqrt(self.tensor(f"{norm}.running_var") + 1e-5)
        weights, bias = kernels * scale[:, None, None, None], shift - scale * self.tensor(f"{norm}.running_mean")
        return self("Conv", x, weights, bias, strides=[stride] * 2, pads=[kernels.shape[-1] // 2] * 4)

    def backbone(self, x: str) -> str:
        x = self("Relu", self.convolved(x, f"{_BACKBONE}.conv1", f"{_BACKBONE}.bn1", 2))
        x = self("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate(_BLOCKS, 1):
            for block in range(blocks):
                name, stride = f"{_BACKBONE}.layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
                y = self("Relu", self.convolved(x, f"{name}.conv1", f"{name}.bn1"))
                y = self("Relu", self.convolved(y, f"{name}.conv2", f"{name}.bn2", stride))
                if block == 0:
                    x = self.convolved(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
                x = self("Relu", self("Add", self.convolved(y, f"{name}.conv3", f"{name}.bn3"), x))
        return self("Conv", x, *self.layer("model.input_projection"))

    def normalised(self, x: str, name: str) -> str:
        return self("LayerNormalization", x, *self.layer(name), epsilon=1e-5)

    def attending(self, x: str, x_places: str, to: str, to_places: str, name: str) -> str:
        inputs = {"q": self("Add", x, x_places), "k": self("Add", to, to_places), "v": to}
        projections = [self.linear(value, *self.layer(f"{name}.{part}_proj")) for part, value in inputs.items()]
        attended = self("MultiHeadAttention", *projections, num_heads=_HEADS, domain=RUNTIME)
        x = self("Add", x, self.linear(attended, *self.layer(f"{name}.out_proj")))
        return self.normalised(x, f"{name}_layer_norm")

    def feed_forward(self, x: str, name: str) -> str:
        y = self.linear(self("Relu", self.linear(x, *self.layer(f"{name}.fc1"))), *self.layer(f"{name}.fc2"))
        return self.normalised(self("Add", x, y), f"{name}.final_layer_norm")


def person_graph(tensors: Path, sidecar: Sidecar) -> bytes:
    """From a picture and the code of each cell's place, to rows of centre, size and the probability of a person."""
    detr = _Detr(tensors, "", sidecar, int8=False)
    cells = detr("Transpose", detr("Reshape", detr.backbone("input"), [1, _WIDTH, -1]), perm=[0, 2, 1])
    for name in (f"model.encoder.layers.{number}" for number in range(_LAYERS)):
        cells = detr.feed_forward(detr.attending(cells, "places", cells, "places", f"{name}.self_attn"), name)
    queries = detr.tensor("model.query_position_embeddings.weight")[None]
    asked, found = detr("Identity", queries), detr("Identity", 0 * queries)
    for name in (f"model.decoder.layers.{number}" for number in range(_LAYERS)):
        found = detr.attending(found, asked, found, asked, f"{name}.self_attn")
        found = detr.feed_forward(detr.attending(found, asked, cells, "places", f"{name}.encoder_attn"), name)
    boxes = found = detr.normalised(found, "model.decoder.layernorm")
    for number, activation in enumerate(("Relu", "Relu", "Sigmoid")):
        boxes = detr(activation, detr.linear(boxes, *detr.layer(f"bbox_predictor.layers.{number}")))
    classes = detr("Softmax", detr.linear(found, *detr.layer("class_labels_classifier")))
    rows = detr("Concat", boxes, detr("Gather", classes, [_PERSON], axis=2), axis=2)
    return detr.serialised(TensorProto.FLOAT, rows, input=[1, 3, None, None], places=[1, None, _WIDTH])
