"""Single machine operations that numba does not offer, as portable LLVM instructions.

Those that touch memory honour `NUMBA_BOUNDSCHECK` like ordinary indexing.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from kddgen.compiled.stopping import FLAG_SLOT

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic
_I8, _I32, _I64, _I128 = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.IntType(128)
_SLOT_SYMBOL = "kddgen_stop_slot"  # By name, since its address differs from run to run.
binding.add_symbol(_SLOT_SYMBOL, FLAG_SLOT)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, span: Any) -> Any:
    """A pointer to the `span`-typed value that starts at array[index]."""
    view = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        length = context.get_abi_sizeof(span) * 8 // array_type.dtype.bitwidth
        for end in (index, builder.add(index, _I64(length - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    return builder.bitcast(builder.gep(view.data, [index]), span.as_pointer())


def _in_every_lane(builder: Any, value: Any, lanes: Any) -> Any:
    first = builder.insert_element(lanes(None), value, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, lanes.count)(None))


@_intrinsic
def trailing_zeros(typing: Any, word: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(
        args[0], ir.IntType(1)(0)
    )


@_intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@_intrinsic
def high_product(typing: Any, left: Any, right: Any) -> Any:
    """The upper 64 bits of a 128-bit product."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(factor, _I128) for factor in args))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return types.uint64(types.uint64, types.uint64), build


@_intrinsic
def prefetch(typing: Any, source: Any, at: Any) -> Any:
    """Start loading source[at] into the cache, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, source, args[0], args[1], _I32)
        hint_type = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        builder.call(hint, [address, _I32(0), _I32(3), _I32(1)])  # To read, soon, as data.

    return types.void(source, types.int64), build


@_intrinsic
def store_word(typing: Any, out: Any, at: Any, word: Any) -> Any:
    """Write a word's bytes to out[at : at + 8], lowest first."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, out, args[0], args[1], _I64), align=1)

    return types.void(out, types.int64, types.uint64), build


@_intrinsic
def store_eight(typing: Any, out: Any, at: Any, source: Any, start: Any, addend: Any) -> Any:
    """out[at : at + 8] = source[start : start + 8] + addend, for arrays of one type."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = ir.VectorType(context.get_value_type(out.dtype), 8)
        add = builder.fadd if out.dtype == types.float64 else builder.add
        values = builder.load(_address(context, builder, source, args[2], args[3], lanes), align=4)
        total = add(values, _in_every_lane(builder, args[4], lanes))
        builder.store(total, _address(context, builder, out, args[0], args[1], lanes), align=4)

    return types.void(out, types.int64, source, types.int64, out.dtype), build


@_intrinsic
def count_below(typing: Any, source: Any, start: Any, bound: Any) -> Any:
    """How many of the int32 values in source[start : start + 16] are less than `bound`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(_I32, 16)
        values = builder.load(_address(context, builder, source, args[0], args[1], lanes), align=4)
        less = builder.icmp_signed("<", values, _in_every_lane(builder, args[2], lanes))
        return builder.ctpop(builder.zext(builder.bitcast(less, ir.IntType(16)), _I64))

    return types.int64(source, types.int64, types.int32), build


@_intrinsic
def should_stop(typing: Any) -> Any:
    """Whether the kernel may return at once, unfinished: its caller will raise StoppedError.

    It costs a function call, so ask once for a row or a pass, not for each value.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        module, pointer = builder.module, _I8.as_pointer()
        slot = module.globals.get(_SLOT_SYMBOL) or ir.GlobalVariable(module, _I8, _SLOT_SYMBOL)
        lookup_type = ir.FunctionType(pointer, [pointer])
        lookup = cgutils.get_or_insert_function(module, lookup_type, "PyThread_tss_get")
        flag = builder.call(lookup, [slot])
        never = cgutils.alloca_once_value(builder, _I8(0))
        flag = builder.select(cgutils.is_null(builder, flag), never, flag)
        return builder.icmp_unsigned("!=", builder.load_atomic(flag, "monotonic", 1), _I8(0))

    return types.boolean(), build
