"""Eight floats in one SIMD register, for numba kernels.

A cell's histogram has eight bins. LLVM unrolls a loop that short instead of vectorising it, so the kernels
say what they mean with this type. It compiles for any processor: where registers are narrower, LLVM splits it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)

kernel = njit(cache=True, nogil=True, error_model="numpy")
# A helper only borrows arrays. Without the runtime it counts no references to them, which costs more than its work.
helper = njit(forceinline=True, error_model="numpy", _nrt=False)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    data = context.make_array(array_type)(context, builder, arguments[0]).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Eight values of a contiguous float32 or uint8 array, from a flat offset on. Bounds are not checked."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments), align=1)
        return builder.uitofp(values, _VECTOR) if array.dtype == types.uint8 else values

    if array.layout == "C" and array.dtype in (types.float32, types.uint8):
        return _lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    """The reverse of `load`. Towards uint8 it truncates, and the values must fit."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        to_bytes = array.dtype == types.uint8
        builder.store(builder.fptoui(arguments[2], address.type.pointee) if to_bytes else arguments[2], address, 1)
        return context.get_dummy_value()

    if array.layout == "C" and array.dtype in (types.float32, types.uint8):
        return types.none(array, types.intp, _lanes), build


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0)), [0] * LANES)

    return _lanes(types.float32), build


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, added in the same order on every processor."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for step in (4, 2, 1):
            vector = builder.fadd(vector, _shuffle(builder, vector, [lane ^ step for lane in range(LANES)]))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), build


@intrinsic
def root(_: Any, values: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        square_root = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, square_root, "llvm.sqrt.v8f32"), arguments)

    return _lanes(_lanes), build


def _lane_by_lane(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _context, builder, _signature, arguments: emit(builder, *arguments)

    return apply


def _as_operator(symbol: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    apply = _lane_by_lane(emit)

    @overload(symbol)
    def _(left: Any, right: Any) -> Any:
        if left == right == _lanes:

            def implementation(left: Any, right: Any) -> Any:
                return apply(left, right)

            return implementation


larger = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_as_operator(operator.add, ir.IRBuilder.fadd)
_as_operator(operator.sub, ir.IRBuilder.fsub)
_as_operator(operator.mul, ir.IRBuilder.fmul)
