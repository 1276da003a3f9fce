"""The pass over all genotypes: many residual vectors times every SNP, in 16-bit integers.

A scan only ranks SNPs for the working set, where everything is computed again in double precision.
Three digits are enough for that, and 16-bit multiply-adds are twice as fast as single precision.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen

from genesieve.accelerate import kernel
from genesieve.gwas.genotypes.combine import aligned_zeros
from genesieve.gwas.genotypes.matrix import Genotypes
from genesieve.gwas.genotypes.packed import intrinsic
from genesieve.threads import spans, thread_each

# The block of products that fits in the processor's vector registers.
LANES, BLOCK_SNPS = (32, 4) if "+avx512bw" in codegen.get_host_cpu_features() else (16, 3)
BLOCK_RESIDUALS = BLOCK_SNPS
# A 32-bit lane adds at most 8 * CHUNK_BYTES / LANES = 384 products, which cannot overflow it.
CHUNK_BYTES, GENOTYPE_RANGE, RESIDUAL_RANGE = 768, 1024, 5000
PANEL = 24 * BLOCK_RESIDUALS  # residual vectors whose chunks share the level 2 cache
TASK_SNPS, TASK_BYTES = 512, 4_000_000  # a thread's task has at least both


def scan(genotypes: Genotypes, residuals: np.ndarray, *, backwards: bool = False) -> np.ndarray:
    """The (m, p) float32 products of (m, n) ``residuals`` with the standardised genotypes.

    ``backwards`` changes only the order of reading.
    """
    if genotypes.has_dosages:  # 10 bits would round them
        return np.ascontiguousarray(genotypes.transpose_dot(residuals.T.astype(np.float32)).T)
    stored = np.ascontiguousarray(genotypes.scatter(residuals), np.float32)
    row_bytes = -(-stored.shape[1] // 4)
    chunks = -(-row_bytes // CHUNK_BYTES)
    chunk_bytes = _round_up(-(-row_bytes // chunks), LANES)
    vectors = aligned_zeros(
        np.int16, chunks, _round_up(len(stored), BLOCK_RESIDUALS), 4 * chunk_bytes
    )
    units = np.empty(len(stored))
    _quantise(stored, vectors, units)
    sums = vectors.sum(axis=(0, 2))[: len(units)] * units
    values, products = genotypes.values, np.empty((len(stored), genotypes.n_snps), np.float32)

    def multiply(snps: slice) -> None:
        tile = aligned_zeros(np.int16, BLOCK_SNPS, 4 * chunk_bytes)
        for packed, inside, rows in genotypes.locate(snps):
            own = np.empty((len(units), len(rows)), np.float32)
            _multiply(packed, rows, values[snps][inside], vectors, units, sums, tile, own)
            products[:, snps][:, slice(None) if inside.all() else inside] = own

    tasks = spans(genotypes.n_snps, max(TASK_SNPS, TASK_BYTES // row_bytes))
    thread_each(multiply, reversed(tasks) if backwards else tasks)
    return products


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


@kernel(fastmath=True)
def _quantise(residuals: np.ndarray, vectors: np.ndarray, units: np.ndarray) -> None:
    """Round each residual vector to multiples of its unit, into (chunks, m, 4 * bytes).

    Within a chunk, the samples in the first bit pair of every byte come first, then those in the
    second, and so on, so that decoding genotypes needs no shuffles.
    """
    width = vectors.shape[2]
    for m in range(len(residuals)):
        top = np.float32(1e-30)
        for i in range(residuals.shape[1]):
            top = max(top, abs(residuals[m, i]))
        units[m], factor = top / RESIDUAL_RANGE, np.float32(RESIDUAL_RANGE / top)
        for chunk in range(len(vectors)):
            source, target = residuals[m, chunk * width : (chunk + 1) * width], vectors[chunk, m]
            for pair in range(4):
                plane = target[pair * width // 4 :]
                for i in range((len(source) - pair + 3) // 4):
                    plane[i] = np.rint(source[4 * i + pair] * factor)


@intrinsic
def _has_bit(typing_context: Any, byte: Any, position: Any) -> Any:
    """A bit test that stays 8 bits wide; numba's own would vectorise in 64-bit lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.trunc(builder.lshr(*args), ir.IntType(1))

    return types.boolean(types.uint8, types.uint8), generate


@kernel
def _decode(row: np.ndarray, values: np.ndarray, out: np.ndarray) -> float:
    """Decode a chunk in the order of `_quantise`, as multiples of the unit that is returned.

    Entries are measured from that for 0 copies, so only an imputed call is rounded.
    """
    unit = (values[2] - values[0]) / GENOTYPE_RANGE
    one, missing = round((values[1] - values[0]) / unit), round(-values[0] / unit)
    width = len(out) // 4
    for i in range(len(row)):
        for pair in range(4):
            low, high = _has_bit(row[i], 2 * pair), _has_bit(row[i], 2 * pair + 1)
            carrier = np.int16(GENOTYPE_RANGE) if low else np.int16(one)
            other = np.int16(missing) if low else np.int16(0)
            out[np.uintp(pair * width + i)] = carrier if high else other
    return unit


@intrinsic
def _block_product(typing_context: Any, tile: Any, vectors: Any, out: Any) -> Any:
    """Set ``out`` to ``tile @ vectors.T`` for one register block.

    The IR is target-independent. LLVM matches it to pmaddwd or VNNI on x86 and to smull on Arm,
    which the loop vectoriser manages only at half the width.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        left, right, result = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, args, strict=True)
        )
        i32, index = ir.IntType(32), context.get_value_type(types.intp)
        shorts, sums = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(i32, LANES // 2)
        steps = builder.udiv(builder.extract_value(left.shape, 1), index(LANES))
        cells = list(product(range(BLOCK_SNPS), range(BLOCK_RESIDUALS)))
        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in cells]

        def load(array: Any, row: int, step: Any) -> Any:
            position = builder.add(builder.mul(steps, index(row)), step)
            pointer = builder.gep(builder.bitcast(array.data, shorts.as_pointer()), [position])
            return builder.sext(builder.load(pointer, align=2), ir.VectorType(i32, LANES))

        def add_neighbours(vector: Any, add: Any) -> Any:
            lanes = list(range(vector.type.count))
            half = ir.VectorType(i32, len(lanes) // 2)
            return add(*(builder.shuffle_vector(vector, vector, half(lanes[i::2])) for i in (0, 1)))

        with cgutils.for_range(builder, steps) as loop:
            for (snp, residual), total in zip(cells, totals, strict=True):
                terms = builder.mul(load(left, snp, loop.index), load(right, residual, loop.index))
                pairs = add_neighbours(terms, builder.add)
                builder.store(builder.add(builder.load(total), pairs), total)
        floats = ir.VectorType(ir.FloatType(), sums.count)
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(floats.element, [floats.element, floats]),
            f"llvm.vector.reduce.fadd.v{floats.count}f32",
        )
        for cell, total in enumerate(totals):
            terms = builder.sitofp(builder.load(total), floats)
            value = builder.call(reduce, [floats.element(-0.0), terms], fastmath=("reassoc",))
            builder.store(value, builder.gep(result.data, [i32(cell)]))

    return types.void(tile, vectors, out), generate


@kernel
def _multiply(
    packed: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    vectors: np.ndarray,
    units: np.ndarray,
    sums: np.ndarray,
    tile: np.ndarray,
    products: np.ndarray,
) -> None:
    """Fill ``products`` with a column for each of ``packed[rows]``, which are not copied."""
    chunk_bytes = vectors.shape[2] // 4
    block, snp_units = np.empty((BLOCK_SNPS, BLOCK_RESIDUALS), np.float32), np.empty(BLOCK_SNPS)
    for m in range(len(units)):
        target = products[m]
        for snp in range(len(rows)):
            target[snp] = values[snp, 0] * sums[m]
    for panel in range(0, len(units), PANEL):
        for chunk in range(len(vectors)):
            for snp in range(0, len(rows), BLOCK_SNPS):
                height = min(BLOCK_SNPS, len(rows) - snp)
                for j in range(height):
                    row = packed[rows[snp + j], chunk * chunk_bytes : (chunk + 1) * chunk_bytes]
                    snp_units[j] = _decode(row, values[snp + j], tile[j])
                for first in range(panel, min(panel + PANEL, len(units)), BLOCK_RESIDUALS):
                    _block_product(tile, vectors[chunk, first:], block)
                    for m in range(min(BLOCK_RESIDUALS, len(units) - first)):
                        target = products[first + m, snp:]
                        for j in range(height):
                            target[j] += block[j, m] * snp_units[j] * units[first + m]
