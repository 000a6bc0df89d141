"""Build ONNX graphs straight from a network's weights. PyTorch would cost users gigabytes."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from stdetect.verifier.runtime import Sidecar

RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
_LARGEST_INLINE = 2**16  # bytes, and also a boundary at which any system can map a file


class Graph:
    def __init__(self, sidecar: Sidecar, int8: bool) -> None:
        self._sidecar, self._int8 = sidecar, int8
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
        name = f"constant{len(self._constants)}"
        is_large = array.nbytes > _LARGEST_INLINE
        self._constants.append(self._set_aside(array, name) if is_large else numpy_helper.from_array(array, name))
        return name

    def _set_aside(self, array: np.ndarray, name: str) -> TensorProto:
        file = self._sidecar.file
        file.write(bytes(-file.tell() % _LARGEST_INLINE))
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
        for key, value in {"location": self._sidecar.name, "offset": file.tell(), "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        file.write(np.ascontiguousarray(array).data)
        return tensor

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
    def __init__(self, tensors: Path, prefix: str, sidecar: Sidecar, int8: bool) -> None:
        super().__init__(sidecar, int8)
        self._file, self._prefix = safe_open(tensors, "np"), prefix

    def tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._prefix + name)

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
