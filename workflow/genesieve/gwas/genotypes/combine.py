"""The counterpart of `scan`: all SNPs times many vectors of effects, in 16-bit integers.

A multiply-add takes two SNPs at once: their calls lie side by side in each 32-bit lane, and their
two effects are broadcast to all lanes. So a lane belongs to one sample, and no sum crosses
lanes. Threads share out the samples, which keeps each one's sums in its level 2 cache.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen

from genesieve.accelerate import kernel
from genesieve.gwas.genotypes.packed import intrinsic
from genesieve.threads import spans, thread_each

# A tile has LANES bytes of each SNP; its four planes times BLOCK_VECTORS fill the vector registers.
LANES, BLOCK_VECTORS = (16, 4) if "+avx512bw" in codegen.get_host_cpu_features() else (8, 2)
# A 32-bit lane adds BLOCK_SNPS products, which cannot overflow it.
BLOCK_SNPS, GENOTYPE_RANGE, EFFECT_RANGE = 128, 1024, 16_000
CHUNK_BYTES = 960  # of each row, in a thread's task; a power of 2 would collide in the cache

I8, I16, I32 = (ir.IntType(bits) for bits in (8, 16, 32))


def combine(
    packed: np.ndarray, rows: np.ndarray, tables: np.ndarray, effects: np.ndarray
) -> np.ndarray:
    """Return the (m, 4 * bytes) float32 products of (m, rows) ``effects`` with ``packed[rows]``.

    ``tables`` (rows, 4) gives each code's value. The products have about four digits.
    """
    steps = tables - tables[:, :1]
    snp_units = np.maximum(abs(steps).max(axis=1), 1e-30) / GENOTYPE_RANGE
    blocks, height = -(-len(rows) // BLOCK_SNPS), -(-len(effects) // BLOCK_VECTORS) * BLOCK_VECTORS
    integers = np.zeros((blocks * BLOCK_SNPS, 4), np.int16)
    integers[: len(rows)] = np.rint(steps / snp_units[:, None])
    paired = integers.reshape(blocks, -1, 2, 4).swapaxes(2, 3).copy()
    factors = np.zeros((blocks, height, BLOCK_SNPS), np.int16)
    units, baselines = np.zeros((blocks, height), np.float32), np.zeros(len(effects))
    _quantise(effects, snp_units, tables[:, 0] / snp_units, factors, units, baselines)

    width = packed.shape[1]
    products = np.empty((len(effects), 4 * width), np.float32)

    def multiply(chunk: slice) -> None:
        tiles = -(-(chunk.stop - chunk.start) // LANES)
        sums = aligned_zeros(np.float32, tiles, height, 4, LANES)
        tile = aligned_zeros(np.int16, BLOCK_SNPS // 2, 4, 2 * LANES)
        _multiply(packed, rows, chunk.start, chunk.stop, paired, factors, units, tile, sums)
        _unravel(sums, baselines, 4 * chunk.start, 4 * chunk.stop, products)

    thread_each(multiply, spans(width, -(-width // -(-width // CHUNK_BYTES))))
    return products


def aligned_zeros(dtype: type, *shape: int) -> np.ndarray:
    """Return an array that starts a cache line, so that no vector load straddles two."""
    size = np.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@kernel(fastmath=True)
def _quantise(
    effects: np.ndarray,
    snp_units: np.ndarray,
    origins: np.ndarray,
    factors: np.ndarray,
    units: np.ndarray,
    baselines: np.ndarray,
) -> None:
    """Round each block of effects to multiples of its unit, and sum what they give for code 0."""
    for m in range(len(effects)):
        for block in range(len(factors)):
            snps = slice(block * BLOCK_SNPS, (block + 1) * BLOCK_SNPS)
            own, scales, starts = effects[m, snps], snp_units[snps], origins[snps]
            top = 1e-30
            for j in range(len(own)):
                top = max(top, abs(own[j] * scales[j]))
            factor, total = EFFECT_RANGE / top, 0.0
            for j in range(len(own)):
                rounded = np.rint(own[j] * scales[j] * factor)
                factors[block, m, j] = rounded
                total += rounded * starts[j]
            units[block, m] = 1 / factor
            baselines[m] += total * units[block, m]


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(signature.args, args, strict=True)
    return [context.make_array(kind)(context, builder, array).data for kind, array in pairs]


def _at(builder: Any, pointer: Any, kind: Any, row: Any, stride: int, column: int) -> Any:
    """Return the address of an entry, with the memory seen as rows of `stride` times `kind`."""
    position = builder.add(builder.mul(row, row.type(stride)), row.type(column))
    return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [position])


def _splat(builder: Any, scalar: Any) -> Any:
    empty = ir.VectorType(scalar.type, LANES)(None)
    first = builder.insert_element(empty, scalar, I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(I32, LANES)(None))


def _splat_pair(builder: Any, address: Any) -> Any:
    """Return two neighbouring 16-bit integers in every 32-bit lane."""
    lanes = _splat(builder, builder.load(address, align=2))
    return builder.bitcast(lanes, ir.VectorType(I16, 2 * LANES))


@intrinsic
def _decode_tile(typing_context: Any, stripe: Any, tables: Any, tile: Any) -> Any:
    """Decode the first LANES bytes of each row of a stripe, whose rows are CHUNK_BYTES apart.

    A plane of the tile has the samples at one position in their bytes, so no shuffles are needed.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        source, entries, target = _pointers(context, builder, signature, args)
        octets, shorts = ir.VectorType(I8, LANES), ir.VectorType(I16, 2 * LANES)
        alternate = [lane + side * LANES for lane in range(LANES) for side in (0, 1)]
        row = CHUNK_BYTES // LANES
        with cgutils.for_range(builder, cgutils.intp_t(BLOCK_SNPS // 2)) as pair:
            first, second = (
                builder.load(_at(builder, source, octets, pair.index, 2 * row, side), align=1)
                for side in (0, row)
            )
            mixed = builder.shuffle_vector(first, second, ir.VectorType(I32, 2 * LANES)(alternate))
            calls = builder.zext(mixed, shorts)
            value = [shorts(None)] + [
                _splat_pair(builder, _at(builder, entries, I32, pair.index, 4, code))
                for code in (1, 2, 3)
            ]
            for plane in range(4):
                low, high = (
                    builder.icmp_unsigned("!=", builder.and_(calls, shorts(1 << bit)), shorts(None))
                    for bit in (2 * plane, 2 * plane + 1)
                )
                upper, lower = (builder.select(low, value[odd], value[odd - 1]) for odd in (3, 1))
                address = _at(builder, target, shorts, pair.index, 4, plane)
                builder.store(builder.select(high, upper, lower), address, align=2)

    return types.void(stripe, tables, tile), generate


@intrinsic
def _add_products(typing_context: Any, tile: Any, factors: Any, units: Any, sums: Any) -> Any:
    """Add the tile's products with the first BLOCK_VECTORS rows of factors to those of the sums.

    As in `scan`, LLVM matches the target-independent IR to pmaddwd or VNNI.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        calls, effects, scales, target = _pointers(context, builder, signature, args)
        shorts, wide = ir.VectorType(I16, 2 * LANES), ir.VectorType(I32, 2 * LANES)
        words, floats = ir.VectorType(I32, LANES), ir.VectorType(ir.FloatType(), LANES)
        sides = [words(list(range(side, 2 * LANES, 2))) for side in (0, 1)]
        cells = [(m, plane) for m in range(BLOCK_VECTORS) for plane in range(4)]
        totals = [cgutils.alloca_once_value(builder, words(None)) for _ in cells]
        with cgutils.for_range(builder, cgutils.intp_t(BLOCK_SNPS // 2)) as pair:
            for (m, plane), total in zip(cells, totals, strict=True):
                left = builder.load(_at(builder, calls, shorts, pair.index, 4, plane), align=2)
                address = _at(builder, effects, I32, pair.index, 1, m * BLOCK_SNPS // 2)
                right = _splat_pair(builder, address)
                terms = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
                both = builder.add(*(builder.shuffle_vector(terms, terms, side) for side in sides))
                builder.store(builder.add(builder.load(total), both), total)
        for (m, plane), total in zip(cells, totals, strict=True):
            unit = _splat(builder, builder.load(builder.gep(scales, [I32(m)])))
            terms = builder.fmul(builder.sitofp(builder.load(total), floats), unit)
            address = _at(builder, target, floats, I32(m), 4, plane)
            builder.store(builder.fadd(builder.load(address, align=4), terms), address, align=4)

    return types.void(tile, factors, units, sums), generate


@kernel
def _multiply(
    packed: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    tables: np.ndarray,
    factors: np.ndarray,
    units: np.ndarray,
    tile: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to ``sums`` (tiles, m, 4, LANES) the products for the bytes from start to stop."""
    stripe = np.zeros(BLOCK_SNPS * CHUNK_BYTES, np.uint8)
    for block in range(len(factors)):
        # The processor can prefetch one row after another, but not so many side by side.
        for j, row in enumerate(rows[block * BLOCK_SNPS : (block + 1) * BLOCK_SNPS]):
            source, target = packed[row, start:stop], stripe[j * CHUNK_BYTES :]
            for i in range(len(source)):
                target[i] = source[i]
        for place in range(len(sums)):
            _decode_tile(stripe[place * LANES :], tables[block], tile)
            for m in range(0, sums.shape[1], BLOCK_VECTORS):
                _add_products(tile, factors[block, m], units[block, m:], sums[place, m])


@kernel
def _unravel(
    sums: np.ndarray, baselines: np.ndarray, start: int, stop: int, products: np.ndarray
) -> None:
    """Put the sums in the samples' order."""
    for m in range(len(products)):
        target = products[m, start:stop]
        for i in range(len(target)):
            target[i] = sums[i // (4 * LANES), m, i % 4, i // 4 % LANES] + baselines[m]
