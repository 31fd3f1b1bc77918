"""log and exp from + - * / alone, good to a few units in the last place.

They give the same bits in Python and in kernels.
"""

import math

import numpy as np

from kddgen.compiled.jit import inline

_LN2 = 0.6931471805599453
# ln 2 in two pieces, the first so short that its product with an exponent is exact.
_LN2_HIGH = 0.693147180369123816490
_LN2_LOW = 1.90821492927058770002e-10
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


@inline
def _log_ratio(s: float) -> float:
    """log((1 + s) / (1 - s)) for |s| < 0.18, by its power series."""
    a = s * s
    b = a * a
    even = 1 + b * (1 / 5 + b * (1 / 9 + b * (1 / 13 + b * (1 / 17))))
    odd = 1 / 3 + b * (1 / 7 + b * (1 / 11 + b * (1 / 15 + b * (1 / 19))))
    return 2 * s * (even + a * odd)


@inline
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = float(np.int64(bits - (exponent << 52)).view(np.float64))
    return float(exponent) * _LN2 + _log_ratio((mantissa - 1) / (mantissa + 1))


@inline
def log_complement(p: float) -> float:
    """log(1 - p) for 0 <= p < 1, also where 1 - p would round to 1."""
    return _log_ratio(p / (p - 2)) if p < 0.25 else log(1 - p)


@inline
def exp(x: float) -> float:
    """e to the power x, for x up to 700. Below -700 it is exp(-700)."""
    x = max(x, -700.0)
    exponent = math.floor(x * (1 / _LN2) + 0.5)
    r = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    a = r * r
    even = 1 / 40320 + a * (1 / 3628800 + a * (1 / 479001600))
    even = 1 + a * (1 / 2 + a * (1 / 24 + a * (1 / 720 + a * even)))
    odd = 1 / 362880 + a * (1 / 39916800 + a * (1 / 6227020800))
    odd = 1 + a * (1 / 6 + a * (1 / 120 + a * (1 / 5040 + a * odd)))
    return (even + r * odd) * float(np.int64((exponent + 1023) << 52).view(np.float64))
