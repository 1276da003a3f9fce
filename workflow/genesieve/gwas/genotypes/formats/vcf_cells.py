"""Kernels that read the text of VCF lines. They skip all but GT and DS, unlike htslib."""

import numpy as np
from numpy.typing import NDArray

from genesieve.accelerate import kernel

Text = NDArray[np.uint8]

TAB, NEWLINE, COLON, COMMA, DOT, SLASH, BAR, ZERO, MINUS, PLUS, LETTER_E = b"\t\n:,./|0-+e"
N_FIXED = 9  # columns before the samples
ABSENT = NO_CALL = -1
FINE, MALFORMED, UNLISTED_ALLELE, WRONG_DS_COUNT = range(4)


@kernel
def copy_fixed_columns(
    text: Text, starts: NDArray[np.intp], ends: NDArray[np.intp], out: Text
) -> int:
    """Copy each line's first nine columns to `out`, and move `starts` on to its first sample.

    Returns the bytes written, or -1 - line for a line that has no samples.
    """
    size = 0
    for line in range(len(starts)):
        at, tabs = starts[line], 0
        while tabs < N_FIXED:
            if at == ends[line]:
                return -1 - line
            tabs += text[at] == TAB
            out[size] = NEWLINE if tabs == N_FIXED else text[at]
            at, size = at + 1, size + 1
        starts[line] = at
    return size


@kernel
def read_cells(
    text: Text,
    sites: NDArray[np.intp],
    calls: NDArray[np.int8],
    haploid: NDArray[np.bool_],
    imputed: NDArray[np.float32],
) -> tuple[int, int, int]:
    """Fill a row of the (variants, samples) arrays for each ALT allele of each site.

    A row of `sites` holds where its samples start and end, its number of ALT alleles, and the
    places of GT and DS in its FORMAT. `haploid` and `imputed` may be empty if no site has DS.
    Otherwise a polyploid call goes to `imputed`, as twice its share of the allele.
    Returns a fault or `FINE`, the site that has it, and the number of polyploid calls.
    """
    row = n_polyploid = 0
    for site in range(len(sites)):
        start, end, n_alts, gt, ds = sites[site]
        line, rows = text[start : end + 1], slice(row, row + n_alts)
        if not (n_alts == 1 and gt == 0 and ds == ABSENT and _read_plain(line, calls[row])):
            fault, polyploid = _read_any(line, gt, ds, calls[rows], haploid[rows], imputed[rows])
            n_polyploid += polyploid
            if fault != FINE:
                return fault, site, n_polyploid
        row += n_alts
    return FINE, 0, n_polyploid


@kernel
def _read_plain(line: Text, calls: NDArray[np.int8]) -> bool:
    """Read cells that are all like `0/1`, four bytes at a time. Returns whether they were."""
    if len(line) != 4 * len(calls):
        return False
    words = line.view(np.uint32)
    n_plain = n_tabs = np.int32(0)
    for i in range(len(calls)):
        word = words[i]
        one, mark, other = np.uint8(word), np.uint8(word >> 8), np.uint8(word >> 16)
        is_called = (one | 1 == ZERO + 1) & (other | 1 == ZERO + 1)
        is_missing = (one == DOT) & (other == DOT)
        calls[i] = (one & 1) + (other & 1) if is_called else NO_CALL
        n_plain = np.int32(n_plain + ((is_called | is_missing) & ((mark == SLASH) | (mark == BAR))))
        n_tabs = np.int32(n_tabs + (np.uint8(word >> 24) == TAB))
    return bool(n_plain == len(calls) and n_tabs == len(calls) - 1)


@kernel(_nrt=False)  # counting references to `line` would take most of the time
def _read_any(
    line: Text,
    gt: int,
    ds: int,
    calls: NDArray[np.int8],
    haploid: NDArray[np.bool_],
    imputed: NDArray[np.float32],
) -> tuple[int, int]:
    """Read one site's cells; `line` ends with its line break. A cell may drop its last fields."""
    n_alts, n_samples = calls.shape
    at = n_polyploid = 0
    for i in range(n_samples):
        for alt in range(n_alts):
            calls[alt, i] = NO_CALL
        field = ploidy = gt_start = 0
        while at < len(line):
            if field == gt:
                gt_start = at
                at, ploidy, one, other = _genotype(line, at)
                if max(one, other) > n_alts:
                    return UNLISTED_ALLELE, 0
                n_polyploid += ploidy > 2
                for alt in range(n_alts):
                    if ploidy <= 2 and min(one, other) >= 0:
                        calls[alt, i] = (one == alt + 1) + (other == alt + 1)
                    if ds != ABSENT:  # a lone "." is written for any ploidy, but mostly for 1
                        haploid[alt, i] = ploidy == 1
            elif field == ds:
                for alt in range(n_alts):
                    at, imputed[alt, i] = _number(line, at)
                    is_last = line[at] != COMMA
                    if is_last and np.isnan(imputed[0, i]):
                        break
                    if is_last != (alt == n_alts - 1):
                        return WRONG_DS_COUNT, 0
                    at += not is_last
            else:
                while line[at] != COLON and line[at] != TAB and at < len(line) - 1:
                    at += 1
            if line[at] != COLON:
                break
            at, field = at + 1, field + 1
        if at != len(line) - 1 if i == n_samples - 1 else line[at] != TAB:
            return MALFORMED, 0
        if ploidy > 2 and imputed.size:
            for alt in range(n_alts):
                imputed[alt, i] = 2 * _copies(line, gt_start, alt + 1) / ploidy
        at += 1
    return FINE, n_polyploid


@kernel(inline="always")
def _genotype(line: Text, at: int) -> tuple[int, int, int, int]:
    """Return where a GT ends, its ploidy and its first two alleles; a haploid one comes twice."""
    at += line[at] == SLASH or line[at] == BAR  # from VCF 4.4, the first allele may have a phase
    ploidy, one, other = 0, NO_CALL, NO_CALL
    while True:
        allele = NO_CALL
        if line[at] == DOT:
            at += 1
        elif ZERO <= line[at] <= ZERO + 9:
            at, allele = _digits(line, at)
        elif ploidy:
            return at - 1, ploidy, one, other  # at a mark with nothing after it, which is a fault
        ploidy += 1
        one, other = (allele if ploidy == 1 else one), (allele if ploidy <= 2 else other)
        if line[at] != SLASH and line[at] != BAR:
            return at, ploidy, one, other
        at += 1


@kernel(inline="always")
def _copies(line: Text, at: int, allele: int) -> float:
    """Return how often a well-formed GT has the allele, or NaN if it lacks a call."""
    at += line[at] == SLASH or line[at] == BAR
    copies = 0.0
    while line[at] != DOT:
        at, found = _digits(line, at)
        copies += found == allele
        if line[at] != SLASH and line[at] != BAR:
            return copies
        at += 1
    return np.nan


@kernel(inline="always")
def _number(line: Text, at: int) -> tuple[int, float]:
    """Return where a decimal number ends, and its value: NaN for "." and for nothing."""
    sign = -1.0 if line[at] == MINUS else 1.0
    start = at + (line[at] == MINUS)
    at, digits = _digits(line, start)
    n_digits, value = at - start, float(digits)
    if line[at] == DOT:
        at, place = at + 1, 0.1
        while ZERO <= line[at] <= ZERO + 9:
            value += place * (line[at] - ZERO)
            at, place, n_digits = at + 1, place * 0.1, n_digits + 1
    if line[at] | 32 == LETTER_E:
        is_negative = line[at + 1] == MINUS
        at, exponent = _digits(line, at + 1 + (is_negative or line[at + 1] == PLUS))
        value *= 10.0 ** float(-exponent if is_negative else exponent)
    return at, sign * value if n_digits else np.nan


@kernel(inline="always")
def _digits(line: Text, at: int) -> tuple[int, int]:
    value = 0
    while ZERO <= line[at] <= ZERO + 9:
        at, value = at + 1, min(10 * value + int(line[at]) - ZERO, 2**31)
    return at, value
