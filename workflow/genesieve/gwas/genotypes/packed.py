"""Kernels on 2-bit genotypes in PLINK 1's layout: one row per SNP, four samples per byte.

Sample ``i`` occupies bits ``2 * (i % 4)`` and up of byte ``i // 4``. A *table* gives the number
that each of the four codes stands for, so one set of kernels serves every coding, imputation and
standardisation. Those that take a table also take rows of 16-bit dosages, and interpolate it.
The kernels run on one thread and release the GIL; callers divide the work.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from genesieve.accelerate import kernel

# Untyped, since kernels call an intrinsic without its first argument.
intrinsic: Any = extending.intrinsic

# The 2-bit codes of 0, 1 and 2 copies of the second allele, and of a missing call.
CODES = np.array([0b00, 0b10, 0b11, 0b01], dtype=np.uint8)
CLASS_OF_CODE = np.argsort(CODES)
ONE_COPY, MISSING = 16384, 65535  # as dosages
LANES = 16
GRAM_TILE = 512  # samples in one matrix product
STRETCH = 2048  # samples decoded at once, to stay in the level 1 cache


def pack(codes: np.ndarray) -> np.ndarray:
    """Pack (SNPs, samples) 2-bit codes into (SNPs, ceil(samples / 4)) bytes."""
    quads = np.ascontiguousarray(np.pad(codes.astype(np.uint8), ((0, 0), (0, -codes.shape[1] % 4))))
    words = quads.view("<u4")
    return (words | words >> 6 | words >> 12 | words >> 18).astype(np.uint8)


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _expand(typing_context: Any, row: Any, table: Any, out: Any, group: Any) -> Any:
    """Look up the ``group``-th run of 16 samples of ``row`` in ``table``, into ``out``.

    Written as target-independent vector IR, because the loop vectoriser turns the same look-up
    into gathers that are five times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        source, entries, target = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:3], args[:3], strict=True)
        )
        i32 = ir.IntType(32)
        words = ir.VectorType(i32, LANES)

        def splat(scalar: Any) -> Any:
            empty = ir.VectorType(scalar.type, LANES)(None)
            first = builder.insert_element(empty, scalar, i32(0))
            return builder.shuffle_vector(first, empty, words(None))

        def element(pointer: Any, kind: Any) -> Any:
            return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [args[3]])

        word = splat(builder.load(element(source, i32), align=1))
        low, high = (
            builder.icmp_unsigned(
                "!=",
                builder.and_(word, words([1 << (2 * lane + bit) for lane in range(LANES)])),
                words(None),
            )
            for bit in (0, 1)
        )
        value = [splat(builder.load(builder.gep(entries, [i32(code)]))) for code in range(4)]
        chosen = builder.select(
            high, builder.select(low, value[3], value[2]), builder.select(low, value[1], value[0])
        )
        builder.store(chosen, element(target, chosen.type), align=1)

    return types.void(row, table, out, group), generate


@kernel
def _interpolate(dosages: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    none, missing, one, two = table[0], table[1], table[2], table[3]
    first, second = (one - none) / ONE_COPY, (two - one) / ONE_COPY
    for i in range(len(out)):
        steps = np.float64(dosages[i])
        value = none + first * min(steps, ONE_COPY) + second * max(steps - ONE_COPY, 0)
        out[i] = missing if dosages[i] == MISSING else value


@kernel
def _decode_row(row: np.ndarray, table: np.ndarray, start: int, out: np.ndarray) -> None:
    if row.itemsize == 2:
        _interpolate(row[start:], table, out)
        return
    rest = row[start // 4 :]
    for group in range(len(out) // LANES):
        _expand(rest, table, out, group)
    for i in range(len(out) - len(out) % LANES, len(out)):
        out[i] = table[rest[i >> 2] >> 2 * (i & 3) & 3]


@kernel
def decode(packed: np.ndarray, tables: np.ndarray, start: int, out: np.ndarray) -> None:
    """Fill ``out`` (SNPs, width) with the samples from ``start``, a multiple of 4, onwards."""
    for snp in range(len(packed)):
        _decode_row(packed[snp], tables[snp], start, out[snp])


@kernel
def count_classes(packed: np.ndarray, included: np.ndarray, out: np.ndarray) -> None:
    """Count each SNP's 1s, 2s and missing calls into columns 1 to 3 of ``out`` (SNPs, 4).

    ``included`` is a packed row with code 0b01 for the samples to count and 0b00 for the others.
    """
    whole = len(included) // 8 * 8
    masks = included[:whole].view(np.uint64)
    for snp in range(len(packed)):
        words = packed[snp, :whole].view(np.uint64)
        lows = highs = both = np.uint64(0)
        for i in range(len(words)):
            low, high = words[i] & masks[i], words[i] >> np.uint64(1) & masks[i]
            lows += popcount(low)
            highs += popcount(high)
            both += popcount(low & high)
        for i in range(whole, len(included)):
            low = np.uint64(packed[snp, i] & included[i])
            high = np.uint64(packed[snp, i] >> 1 & included[i])
            lows += popcount(low)
            highs += popcount(high)
            both += popcount(low & high)
        out[snp, 1], out[snp, 2], out[snp, 3] = highs - both, both, lows - both


@kernel
def select_samples(packed: np.ndarray, samples: np.ndarray, out: np.ndarray) -> None:
    """Repack the given samples of each row into the zeroed ``out``."""
    for snp in range(len(packed)):
        row, target = packed[snp], out[snp]
        for i in range(len(samples)):
            code = row[samples[i] >> 2] >> 2 * (samples[i] & 3) & 3
            target[i >> 2] |= code << 2 * (i & 3)


# The kernels below see a design as dense rows followed by packed rows, numbered together.


@kernel
def _stretch(
    dense: np.ndarray,
    packed: np.ndarray,
    tables: np.ndarray,
    row: int,
    start: int,
    buffer: np.ndarray,
) -> np.ndarray:
    if row < len(dense):
        return dense[row, start : start + len(buffer)]
    snp = row - len(dense)
    _decode_row(packed[snp], tables[snp], start, buffer)
    return buffer


@kernel(fastmath=True)
def combine_rows(
    dense: np.ndarray,
    packed: np.ndarray,
    tables: np.ndarray,
    rows: np.ndarray,
    coef: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set ``out`` (samples,) to ``coef`` times the given rows."""
    buffer = np.empty(STRETCH)
    out[:] = 0
    for start in range(0, len(out), STRETCH):
        target = out[start : start + STRETCH]
        for j in range(len(rows)):
            entries = _stretch(dense, packed, tables, rows[j], start, buffer[: len(target)])
            factor = coef[j]
            for i in range(len(target)):
                target[i] += factor * entries[i]


@kernel(fastmath=True)
def multiply_rows(
    dense: np.ndarray,
    packed: np.ndarray,
    tables: np.ndarray,
    rows: np.ndarray,
    vector: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set ``out`` to the product of each of the given rows with ``vector`` (samples,)."""
    buffer = np.empty(STRETCH)
    out[:] = 0
    for start in range(0, len(vector), STRETCH):
        part = vector[start : start + STRETCH]
        for j in range(len(rows)):
            entries = _stretch(dense, packed, tables, rows[j], start, buffer[: len(part)])
            total = 0.0
            for i in range(len(part)):
                total += part[i] * entries[i]
            out[j] += total


@kernel
def weighted_gram(
    dense: np.ndarray,
    packed: np.ndarray,
    tables: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set ``out`` to the weighted products of the rows ``left`` with the rows ``right``."""
    weighted, plain = np.empty((len(left), GRAM_TILE)), np.empty((len(right), GRAM_TILE))
    product, ones = np.empty(out.shape), np.ones(GRAM_TILE)
    out[:] = 0
    for start in range(0, len(weights), GRAM_TILE):
        part = weights[start : start + GRAM_TILE]
        for rows, factors, tile in ((left, part, weighted), (right, ones[: len(part)], plain)):
            for j in range(len(rows)):
                target = tile[j]
                entries = _stretch(dense, packed, tables, rows[j], start, target[: len(part)])
                for i in range(len(part)):
                    target[i] = entries[i] * factors[i]
                target[len(part) :] = 0
        np.dot(weighted, plain.T, product)
        for j in range(len(left)):
            for i in range(len(right)):
                out[j, i] += product[j, i]
