"""Build ONNX graphs straight from a network's weights. PyTorch would cost users gigabytes."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators


class Graph:
    def __init__(self, int8: bool) -> None:
        self._int8 = int8
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: str | np.ndarray | list[int], **attributes: Any) -> str:
        """Add a node, and give the name of its output. Inputs are such names, or constants."""
        output = f"node{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray | list[int]) -> str:
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        if not self._int8:
            return self("Add", self("MatMul", x, weight.T), bias)
        scales = np.abs(weight).max(axis=1) / 127
        levels = np.round(weight.T / scales).astype(np.int8)
        return self("DynamicQuantizeMatMul", x, levels, scales, "", bias, domain=RUNTIME)

    def serialised(self, input_type: int, output: str, **shapes: list[int | None]) -> bytes:
        """`shapes` are those of the inputs, by name."""
        inputs = [helper.make_tensor_value_info(name, input_type, shape) for name, shape in shapes.items()]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "network", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


class WeightGraph(Graph):
    def __init__(self, tensors: Path, prefix: str, int8: bool) -> None:
        super().__init__(int8)
        self._file, self._prefix = safe_open(tensors, "np"), prefix

    def tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._prefix + name)

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
