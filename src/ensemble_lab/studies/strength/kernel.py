"""Count the votes of sub-forests on the bit planes of ``planes``, 64 rows to a word.

A count is held bit-sliced: ``count[d]`` is the d-th binary digit of every row's count, so one
operation on a word adds or compares 64 rows, and the compiler packs words into whatever vectors
the processor has. For each sub-forest:

1. Add its trees' planes, which gives each row's votes for the truth and for every rival.
2. Take the running maximum over the rivals' planes, and mark the one that holds it: that is ĵ.
3. A tree's votes for ĵ are the bits that it shares with those marks.
4. With m = |votes for y − votes for ĵ| = Σ 2ᵈ m_d, the sum of m² over rows is
   Σ 2ᵈ⁺ᵉ popcount(m_d & m_e).

Everything is an exact integer, the same on every processor.
"""

from typing import Any

import numba
import numpy as np
from numba import int64, uint64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from ensemble_lab.models.kernel_cache import cached_kernel

Words = NDArray[np.uint64]
Integers = NDArray[np.int64]

# The helpers allocate nothing. Counting references to their slices would cost more than the sums.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_helper = numba.njit(**_OPTIONS)


def _emit_popcount(typing_context: Any, word: Any) -> Any:
    """LLVM's count of the set bits in a word, which it provides on every processor."""
    return int64(uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


_popcount: Any = intrinsic(_emit_popcount)


@_helper
def _shared_bits(a: Words, b: Words) -> int:
    total = 0
    for w in range(len(a)):
        total += _popcount(a[w] & b[w])
    return total


@_helper
def _clear(words: Words) -> None:
    for w in range(len(words)):
        words[w] = 0


@_helper
def _full_adder(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The carry and the sum of three bits."""
    return (a & b) | ((a ^ b) & c), a ^ b ^ c


@_helper
def _add_eight(bits: Words, trees: Integers, count: Words, carry: Words) -> None:
    """Add eight trees to the three lowest digits; what overflows is left in ``carry``."""
    a, b, c, d = bits[trees[0]], bits[trees[1]], bits[trees[2]], bits[trees[3]]
    e, f, g, h = bits[trees[4]], bits[trees[5]], bits[trees[6]], bits[trees[7]]
    ones, twos, fours = count[0], count[1], count[2]
    for w in range(len(carry)):
        ab, one = _full_adder(ones[w], a[w], b[w])
        cd, one = _full_adder(one, c[w], d[w])
        ef, one = _full_adder(one, e[w], f[w])
        gh, one = _full_adder(one, g[w], h[w])
        abcd, two = _full_adder(twos[w], ab, cd)
        efgh, two = _full_adder(two, ef, gh)
        eight, four = _full_adder(fours[w], abcd, efgh)
        ones[w], twos[w], fours[w], carry[w] = one, two, four, eight


@_helper
def _count_votes(bits: Words, trees: Integers, count: Words, carry: Words) -> None:
    """Step 1, for a multiple of eight trees."""
    for d in range(len(count)):
        _clear(count[d])
    for added in range(8, len(trees) + 1, 8):
        _add_eight(bits, trees[added - 8 : added], count, carry)
        for d in range(3, len(count)):
            if added >> d:
                digit = count[d]
                for w in range(len(carry)):
                    digit[w], carry[w] = digit[w] ^ carry[w], digit[w] & carry[w]


@_helper
def _mark_greater(count: Words, start: int, than: Words, marks: Words) -> None:
    """Mark where the plane at ``start`` exceeds ``than``; marks already set decide ties."""
    for d in range(len(count)):
        a, b = count[d, start:], than[d]
        for w in range(len(marks)):
            marks[w] = (a[w] & ~b[w]) | (marks[w] & ~(a[w] ^ b[w]))


@_helper
def _find_top_rival(count: Words, starts: Integers, top: Words, marks: Words, seen: Words) -> None:
    """Step 2: each row's votes for ĵ in ``top``, and one bit in ``marks`` on ĵ's plane."""
    _clear(marks)
    for d in range(len(top)):
        _clear(top[d])
    # Only a strictly higher count takes the lead, so ties stay with the lowest class.
    for k in range(1, len(starts) - 1):
        leads = marks[starts[k] : starts[k + 1]]
        _mark_greater(count, starts[k], top, leads)
        for d in range(len(top)):
            new, best = count[d, starts[k] :], top[d]
            for w in range(len(leads)):
                best[w] = (new[w] & leads[w]) | (best[w] & ~leads[w])
    # The last rival to take the lead keeps it.
    _clear(seen)
    for k in range(len(starts) - 2, 0, -1):
        leads = marks[starts[k] : starts[k + 1]]
        for w in range(len(leads)):
            leads[w], seen[w] = leads[w] & ~seen[w], leads[w] | seen[w]


@_helper
def _count_errors(
    count: Words, starts: Integers, top: Words, marks: Words, wins_ties: Words, wrong: Words
) -> int:
    """Rows where ĵ has more votes than the truth, or as many and is the lower class."""
    _clear(wrong)
    for k in range(1, len(starts) - 1):
        leads, lower = marks[starts[k] : starts[k + 1]], wins_ties[starts[k] :]
        for w in range(len(leads)):
            wrong[w] |= leads[w] & lower[w]
    _mark_greater(top, 0, count, wrong)
    return _shared_bits(wrong, wrong)


@_helper
def _sum_squared_margins(count: Words, top: Words, wrong: Words, borrow: Words) -> int:
    """Step 4. Overwrites ``top`` with the larger of the two counts less the smaller."""
    _clear(borrow)
    for d in range(len(top)):
        right, rival = count[d], top[d]
        for w in range(len(borrow)):
            smaller = (right[w] & wrong[w]) | (rival[w] & ~wrong[w])
            differ = right[w] ^ rival[w]
            rival[w] = differ ^ borrow[w]
            borrow[w] = (differ & smaller) | (~differ & borrow[w])
    total = 0
    for d in range(len(top)):
        total += _shared_bits(top[d], top[d]) << (2 * d)
        for e in range(d):
            total += _shared_bits(top[d], top[e]) << (d + e + 1)
    return total


@cached_kernel(
    void(
        uint64[:, ::1], int64[::1], uint64[::1],
        int64[:, ::1], int64[::1], int64[::1], int64[:, ::1],
    )
)  # fmt: skip
def add_counts(
    bits: Words,
    starts: Integers,
    wins_ties: Words,
    subforests: Integers,
    errors: Integers,
    squares: Integers,
    rival_votes: Integers,
) -> None:
    """Add one block's counts for ``subforests`` (sub-forests × size) to the last three arguments.

    They are the rows misclassified, the sum of squared margins in votes, and each tree's votes
    for ĵ (sub-forests × size).
    """
    size, words, row_words = subforests.shape[1], bits.shape[1], starts[1]
    digits = 3
    while size >> digits:
        digits += 1
    trees = np.empty((size + 7) // 8 * 8, dtype=np.int64)
    count = np.empty((digits, words), dtype=np.uint64)
    top = np.empty((digits, row_words), dtype=np.uint64)
    marks = np.empty(words, dtype=np.uint64)
    wrong = np.empty(row_words, dtype=np.uint64)
    spare = np.empty(row_words, dtype=np.uint64)

    for i in range(len(subforests)):
        for t in range(len(trees)):
            trees[t] = subforests[i, t] if t < size else len(bits) - 1
        _count_votes(bits, trees, count, marks)
        _find_top_rival(count, starts, top, marks, spare)
        for t in range(size):
            rival_votes[i, t] += _shared_bits(marks[row_words:], bits[trees[t], row_words:])
        errors[i] += _count_errors(count, starts, top, marks, wins_ties, wrong)
        squares[i] += _sum_squared_margins(count, top, wrong, spare)
