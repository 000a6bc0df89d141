"""Run the image tower: in int8 on the processor, or in float32 on a GPU."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from stdetect.parallel import CORES, ordered_map
from stdetect.verifier.crops import network_input
from stdetect.verifier.head import VECTOR_SHAPE
from stdetect.verifier.runtime import Sidecar, cached_graph, open_session
from stdetect.verifier.weights import TENSORS, Weights

# Those that implement the fused operators. CoreML does not, and would be slower than the processor.
_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_MOST_THREADS = 8


class Network:
    """Gets the weights at once, so that their lack stops a job before it starts. Loading waits for the first crop."""

    def __init__(self, weights: Weights) -> None:
        import onnxruntime

        weights.check_folder(TENSORS)
        self.weights = weights
        self._loading = Lock()
        self._gpus = [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
        self._graph("float32" if self._gpus else "int8")

    def embed(self, crops: Iterable[bytes]) -> Iterator[np.ndarray]:
        """A vector per crop. Each runs alone, as int8 would otherwise make it depend on the rest of its batch."""
        with self._loading:
            session, on_gpu = self._session

        def run(crop: bytes) -> np.ndarray:
            return session.run(None, {"input": network_input(crop)})[0].reshape(VECTOR_SHAPE).astype(np.float16)

        return ordered_map(run, crops, workers=1 if on_gpu else min(CORES, _MOST_THREADS))

    @cached_property
    def _session(self) -> tuple[Any, bool]:
        if self._gpus:
            session = open_session(self._graph("float32"), self._gpus[0])
            if self._gpus[0] in session.get_providers():  # not so without the driver, which ONNX Runtime says itself
                return session, True
        return open_session(self._graph("int8"), unsigned=self.saturates()), False

    def saturates(self) -> bool:
        """Without VNNI, x86 adds products of unsigned and signed bytes in 16 bits, which are too few."""
        means = open_session(self._graph("averaging")).run(None, {"input": np.ones((64, 64), np.float32)})[0]
        return not np.allclose(means, 1, atol=0.01)

    def _graph(self, kind: str) -> Path:
        def build(sidecar: Sidecar) -> bytes:
            from stdetect.verifier.graph import averaging_graph, image_graph

            if kind == "averaging":
                return averaging_graph(sidecar)
            return image_graph(self.weights.file(TENSORS), sidecar, int8=kind == "int8")

        return cached_graph(kind, build)
