"""The intrinsics as portable LLVM instructions. Importing this teaches them to numba.

Each function takes its arguments' types, and gives its signature and the builder of its code.
Those that touch memory honour `NUMBA_BOUNDSCHECK` like ordinary indexing.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from kddgen.compiled import intrinsics
from kddgen.compiled.stopping import FLAG_SLOT

_I8, _I32, _I64, _I128 = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.IntType(128)
_SLOT_SYMBOL = "kddgen_stop_slot"  # By name, since its address differs from run to run.
binding.add_symbol(_SLOT_SYMBOL, FLAG_SLOT)


def _lowers(describe: Callable[..., Any]) -> Callable[..., Any]:
    """Make this the compiled form of the intrinsic of the same name."""
    intrinsic = getattr(intrinsics, describe.__name__)

    @functools.wraps(describe)
    def typer(*argument_types: Any) -> Any:
        return describe(*argument_types)[0]

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = describe(*signature.args)[1](context, builder, signature, args)
        return context.get_dummy_value() if result is None else result

    type_callable(intrinsic)(lambda context: typer)
    lower_builtin(intrinsic, types.VarArg(types.Any))(build)
    return describe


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


@_lowers
def trailing_zeros(word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(
        args[0], ir.IntType(1)(0)
    )


@_lowers
def count_ones(word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@_lowers
def high_product(left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(factor, _I128) for factor in args))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return types.uint64(types.uint64, types.uint64), build


@_lowers
def prefetch(source: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, source, args[0], args[1], _I32)
        hint_type = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        builder.call(hint, [address, _I32(0), _I32(3), _I32(1)])  # To read, soon, as data.

    return types.void(source, types.int64), build


@_lowers
def store_word(out: Any, at: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, out, args[0], args[1], _I64), align=1)

    return types.void(out, types.int64, types.uint64), build


@_lowers
def store_eight(out: Any, at: Any, source: Any, start: Any, addend: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = ir.VectorType(context.get_value_type(out.dtype), 8)
        add = builder.fadd if out.dtype == types.float64 else builder.add
        values = builder.load(_address(context, builder, source, args[2], args[3], lanes), align=4)
        total = add(values, _in_every_lane(builder, args[4], lanes))
        builder.store(total, _address(context, builder, out, args[0], args[1], lanes), align=4)

    return types.void(out, types.int64, source, types.int64, out.dtype), build


@_lowers
def count_below(source: Any, start: Any, bound: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(_I32, 16)
        values = builder.load(_address(context, builder, source, args[0], args[1], lanes), align=4)
        less = builder.icmp_signed("<", values, _in_every_lane(builder, args[2], lanes))
        return builder.ctpop(builder.zext(builder.bitcast(less, ir.IntType(16)), _I64))

    return types.int64(source, types.int64, types.int32), build


@_lowers
def should_stop() -> Any:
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
