"""Single machine instructions that a kernel cannot write in Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(bits), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, bits: Any) -> Any:
    """Its place, in a word that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(bits), generate


@intrinsic  # type: ignore[untyped-decorator]
def reassociated_add(_: Any, left: Any, right: Any) -> Any:
    """An addition that may be regrouped, without which a sum cannot be vectorised."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(*values, flags=["reassoc"])

    return types.float64(types.float64, types.float64), generate


@intrinsic  # type: ignore[untyped-decorator]
def subtract_block(_: Any, into: Any, minuend: Any, factor: Any, source: Any, start: Any) -> Any:
    vector = ir.VectorType(ir.DoubleType(), LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def block(position: int) -> Any:
            array = context.make_array(signature.args[position])(context, builder, values[position])
            return builder.bitcast(builder.gep(array.data, [values[4]]), vector.as_pointer())

        factors = ir.Constant(vector, None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, values[2], cgutils.int32_t(lane))
        product = builder.fmul(factors, builder.load(block(3), align=8))
        builder.store(builder.fsub(builder.load(block(1), align=8), product), block(0), align=8)

    return types.none(into, minuend, types.float64, source, types.intp), generate
