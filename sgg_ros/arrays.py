"""Array types, whose shapes are given where they are used, and the compiling of loops over arrays."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Bits = NDArray[np.uint64]
Records = NDArray[Any]
Pixels = NDArray[np.uint8]

_Loop = TypeVar("_Loop", bound=Callable[..., Any])


def compiled(loop: _Loop, exact: bool = False, inline: str = "never") -> _Loop:
    """Compile a loop that arrays cannot express. Unlike bare `numba.njit`, this keeps its signature.

    An `exact` one rounds as NumPy would.
    """
    import numba

    from sgg_ros.numba_cache import CheckedCache

    liberties = False if exact else {"reassoc", "nsz", "arcp", "contract"}
    dispatcher = numba.njit(nogil=True, fastmath=liberties, inline=inline)(loop)
    dispatcher._cache = CheckedCache(loop)  # in place of the one that `cache=True` sets
    return cast(_Loop, dispatcher)


def inlined(loop: _Loop) -> _Loop:
    """Compile a part of a loop into its caller, where passing the arrays would cost more than its work."""
    return compiled(loop, inline="always")
