"""Read the genes of a GTF or GFF3 file, a block at a time."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from genesieve.errors import InputError
from genesieve.tables.files import FilePath, open_text

_FIELDS = ["chromosome", "source", "feature", "start", "end", "score", "strand", "phase", "notes"]
_USED = ["chromosome", "feature", "start", "end", "strand", "notes"]
_GENE = r"(?i)^\W*(\w+_|pseudo)?gene\W*$"  # Ensembl's GFF3 has ncRNA_gene
_POSITION = r"^(\d{1,12}(\.0)?|\d(\.\d+)?[eE]\+?0?\d)$"  # R writes 1e+05
_REMARK = re.compile(r'\s*$|"?#|track |browser ')
_TENTH_COLUMN = re.compile(r"(?m)^((?:[^\t\n]*\t){8}[^\t\n]*)\t.*")  # GTF's, for comments
_BLOCK_CHARACTERS = 2**22
_LONGEST_LINE = 2**24
# Each column's attributes, best first.
_ATTRIBUTES = {
    "gene": ("gene_id", "ID", "Name", "gene_name"),
    "symbol": ("gene_name", "gene_symbol", "symbol", "Name", "gene"),
    "type": ("gene_type", "gene_biotype", "biotype"),
}
# The ID and Name of a transcript or an exon are not its gene's.
_ATTRIBUTES_OF_PARTS = _ATTRIBUTES | {
    "gene": ("gene_id", "geneID", "locus_tag", "gene", "gene_name"),
    "symbol": ("gene_name", "gene"),
    "transcript": ("transcript_id",),
}
_TRANSCRIPT = ["gene", "chromosome", "transcript"]
_COLUMNS = ["gene", "symbol", "type", "chromosome", "start", "end", "strand"]


def read_annotation(path: FilePath) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return `GenePositions.genes`, and the chromosome of each accession in NCBI's GFF3."""
    genes, parts, regions = [], [], []
    for features in _blocks(path):
        kinds = features["feature"].combine_chunks().dictionary_encode()
        is_gene = pc.match_substring_regex(kinds.dictionary, _GENE).take(kinds.indices)
        regions.append(features.filter(pc.equal(features["feature"], "region")))
        if pc.any(is_gene).as_py():
            genes.append(features.filter(is_gene))
        elif not genes:
            described = _described(path, features, _ATTRIBUTES_OF_PARTS)
            parts.append(_spans(described[described["gene"] != ""], _TRANSCRIPT))
    if genes:
        parts = [_described(path, pa.concat_tables(genes), _ATTRIBUTES)]
        if len(nameless := parts[0][parts[0]["gene"] == ""]):
            place = "{chromosome}:{start}".format(**nameless.iloc[0])
            raise InputError(f"{path}: the gene at {place} has neither a gene_id nor an ID")
    if not sum(map(len, parts)):
        raise InputError(
            f"{path}: no genes; a GTF or GFF3 file has nine columns between tabs, and either "
            "lines of the type 'gene' or a gene_id on its other lines"
        )
    spans = pd.concat(parts) if genes else _spans(pd.concat(parts), _TRANSCRIPT)
    return _loci(spans)[_COLUMNS], _chromosomes_of(pa.concat_tables(regions))


def _blocks(path: FilePath) -> Iterator[pa.Table]:
    """Yield the lines that describe features, up to any sequences at the file's end."""
    with open_text(path) as stream:
        while text := stream.read(_BLOCK_CHARACTERS) + stream.readline(_LONGEST_LINE):
            text, sequences, _ = text.partition("##FASTA")
            if text.strip():
                yield _parse(path, text)
            if sequences:
                return


def _parse(path: FilePath, text: str) -> pa.Table:
    broken: list[str] = []

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        if not _REMARK.match(row.text):
            broken.append(row.text)
        return "skip"

    content = pa.scalar(text).as_buffer()  # in Arrow's memory, which its threads may free at exit
    features = pyarrow.csv.read_csv(
        content,
        pyarrow.csv.ReadOptions(column_names=_FIELDS, use_threads=False, block_size=len(content)),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(_USED, pa.string()), include_columns=_USED
        ),
    )
    if broken and _TENTH_COLUMN.match(broken[0]):
        return _parse(path, _TENTH_COLUMN.sub(r"\1", text))
    if broken:
        raise InputError(
            f"{path}: a line of a GTF or GFF3 file has nine columns between tabs, unlike "
            f"{broken[0][:80]!r}"
        )
    is_comment = pc.starts_with(features["chromosome"], "#")
    return features.filter(pc.invert(is_comment)) if pc.any(is_comment).as_py() else features


def _described(
    path: FilePath, features: pa.Table, attributes: dict[str, tuple[str, ...]]
) -> pd.DataFrame:
    columns = {name: _attribute(features["notes"], keys) for name, keys in attributes.items()}
    for name in ("chromosome", "start", "end", "strand"):
        columns[name] = pc.utf8_trim(features[name], ' "')
    for name in ("start", "end"):
        wrong = columns[name].filter(pc.invert(pc.match_substring_regex(columns[name], _POSITION)))
        if len(wrong):
            raise InputError(f"{path}: the {name} {wrong[0].as_py()[:40]!r} is no position")
        columns[name] = columns[name].cast(pa.float64()).cast(pa.int64(), safe=False)
    return pa.table(columns).to_pandas()


def _attribute(notes: pa.ChunkedArray, keys: tuple[str, ...]) -> pa.ChunkedArray:
    """Return the value of the first key that each line has, as ``key "value"`` or ``key=value``."""
    values = pa.nulls(len(notes), pa.string())
    for key in keys:
        if values.null_count:
            prefix = "(?:gene[:-])?" if key == "ID" else ""  # Ensembl's and NCBI's
            pattern = rf'(?:^"?|;)\s*{key}[ =]+"*{prefix}(?P<value>[^";]*[^";\s])'
            values = pc.coalesce(values, pc.struct_field(pc.extract_regex(notes, pattern), 0))
    values = pc.fill_null(values, "")
    if pc.any(pc.match_substring(values, "%")).as_py():
        return pa.chunked_array([map(unquote, values.to_pylist())], pa.string())
    return values


def _spans(features: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Merge the lines that agree in ``keys``."""
    merged = {column: "first" for column in features if column not in keys}
    groups = features.groupby(keys, sort=False, as_index=False)
    return groups.agg(merged | {"start": "min", "end": "max"})


def _loci(spans: pd.DataFrame) -> pd.DataFrame:
    """Merge a gene's spans where they overlap, so that its copies elsewhere stay apart."""
    spans = spans.reset_index(drop=True).sort_values("start")
    genes = spans.groupby(["gene", "chromosome"]).ngroup()
    is_new = spans["start"] > spans["end"].groupby(genes).cummax().groupby(genes).shift()
    spans["copy"] = is_new.groupby(genes).cumsum()
    return _spans(spans.sort_index(), ["gene", "chromosome", "copy"])


def _chromosomes_of(regions: pa.Table) -> dict[str, str]:
    is_whole = pc.match_substring_regex(regions["notes"], "genome=(chromosome|mitochondrion)")
    whole = regions.filter(is_whole)
    names = _attribute(whole["notes"], ("chromosome", "Name")).to_pylist()
    pairs = zip(whole["chromosome"].to_pylist(), names, strict=True)
    return {accession: name for accession, name in pairs if name}
