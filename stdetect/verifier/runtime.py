"""Keep the graphs that were built, and open them in ONNX Runtime."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from stdetect import store
from stdetect.errors import InputError
from stdetect.formats.files import atomic_write, make_folder
from stdetect.parallel import CORES

_GRAPH_VERSION = 2


class Sidecar(NamedTuple):
    """The file beside a graph for its large constants. So they are never all in memory, and are loaded by mapping."""

    file: BinaryIO
    name: str


def cached_graph(name: str, build: Callable[[Sidecar], bytes]) -> Path:
    path = store.verifier_cache() / f"{name}-{_GRAPH_VERSION}.onnx"
    constants = path.with_suffix(".data")
    if not (path.is_file() and constants.is_file()):
        make_folder(path.parent)
        with atomic_write(path) as graph, atomic_write(constants) as file:
            graph.write(build(Sidecar(file, constants.name)))
        for other in path.parent.glob(f"{name}-*"):
            if other.stem != path.stem:
                with suppress(OSError):
                    other.unlink()
    return path


def open_session(
    graph: Path, provider: str = "CPUExecutionProvider", *, unsigned: bool = False, once: bool = False
) -> Any:
    """`unsigned` turns int8 weights into uint8, which never saturates but takes twice as long.

    A graph that is run only `once` gets all cores, and its weights are not copied into a quicker order.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES if once else 1  # a crop per core is quicker than all cores on one
    options.log_severity_level = 4  # errors are raised, and would be printed too
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned)))
    if once:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    try:
        return onnxruntime.InferenceSession(graph, options, providers=[provider])
    except Exception as error:  # ONNX Runtime's errors have no common base
        cause = " ".join(str(error).split())
        raise InputError(f"{graph}: cannot be loaded ({cause}); delete it to have it rebuilt") from error
