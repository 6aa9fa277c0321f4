"""What the kernels of networks and trees are made of: compiled helpers and LLVM instructions."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

_GIVEN = config.CPU_FEATURES  # type: ignore[attr-defined]
FEATURES = (get_host_cpu_features() if _GIVEN is None else _GIVEN).split(",")
AVX512 = "+avx512f" in FEATURES

# Kernels allocate nothing, so they can do without reference counts on every array view.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_INTERNAL: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
compiled: Callable[[Callable[..., Any]], Any] = numba.njit(**_INTERNAL)
inlined: Callable[[Callable[..., Any]], Any] = numba.njit(forceinline=True, **_INTERNAL)


def instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make ``emit(builder, *values)``, which writes LLVM code, callable from kernels.

    A parameter given as ``types.Array`` takes any C-ordered float32 array, as its address.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            value = emit(builder, *operands)
            return context.get_dummy_value() if result is types.void else value

        class Typing(AbstractTemplate):
            key = emit

            def generic(self, given: Any, _keywords: Any) -> Any:
                pairs = zip(given, parameters, strict=True)
                kinds = [kind if wanted is types.Array else wanted for kind, wanted in pairs]
                arrays = [kind for kind in kinds if isinstance(kind, types.Array)]
                usable = all(kind.dtype == types.float32 and kind.is_c_contig for kind in arrays)
                return result(*kinds) if usable else None

        infer_global(emit, types.Function(Typing))
        lower_builtin(emit, types.VarArg(types.Any))(generate)
        return emit

    return define


@instruction(types.void)
def keep_apart(builder: Any) -> None:
    """``keep_apart()``: never inline the ``compiled`` function that says so.

    Registers are allotted for a whole function at once. An inlined loop can therefore lose one
    through an edit to any of its callers.
    """
    # A function inherits ``forceinline`` from the caller that compiles it.
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")


@instruction(types.void)
def keep_loop_plain(builder: Any) -> None:
    """``keep_loop_plain()``: stop LLVM from unrolling or vectorising the loop that says so.

    A loop of a few turns only loses by that. A product's loop would load so far ahead that its
    sums can lose their registers.
    """
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call the LLVM function ``name``."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def broadcast(builder: Any, number: Any, lanes: int) -> Any:
    """An LLVM vector with ``number`` in every lane."""
    index = ir.IntType(32)
    vector = ir.VectorType(number.type, lanes)(ir.Undefined)
    first = builder.insert_element(vector, number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, lanes)(None))
