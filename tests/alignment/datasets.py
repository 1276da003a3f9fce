"""The reference data sets, unpacked into a folder and described as `align` takes them."""

import json
import tarfile
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.inputs.references import read_references
from genesieve.alignment.problem import Problem

FIVE_SPECIES = {
    "human": "1-hs9606",
    "mouse": "2-mm10090",
    "fly": "3-dm7227",
    "worm": "4-ce6239",
    "yeast": "5-sc4932",
}
PAPER_RANKS = {"human": 80, "yeast": 90, "fly": 80, "mouse": 70, "worm": 50}


def unpack(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")


def five_species(shared, folder):
    """The networks and the similarity files."""
    unpack(shared / "mirror/five_species/dataset.tar.gz", folder)
    networks = {name: folder / f"dataset/{stem}.tab" for name, stem in FIVE_SPECIES.items()}
    pairs = combinations(FIVE_SPECIES.values(), 2)
    return networks, [folder / f"dataset/{a}-{b}.cf" for a, b in pairs]


def five_species_references(shared, problem):
    """GO, and the alignments of FUSE's own program, SMETANA and NetCoffee."""
    go, peers = shared / "mirror/go", shared / "data/alignment/peers"
    annotations = {name: go / f"GO.goa_{name}_2019.01.29.gz" for name in FIVE_SPECIES}
    annotations["yeast"] = go / "71242.S_cerevisiae_ATCC_204508.goa.gz"
    programs = {"FUSE.exe": "fuse_exe", "SMETANA": "smetana", "NetCoffee": "netcoffee"}
    return read_references(
        problem,
        annotations=annotations,
        ontology=go / "GeneOntology_2019.01.29.obo",
        compare={name: peers / f"intact5.{stem}.tsv" for name, stem in programs.items()},
    )[0]


def proteomes(shared):
    """The settings of a study of yeast and a quarter of the human proteome, from FASTA."""
    folder = shared / "studies/alignment/data/proteomes"
    files = {
        "networks": ("4932.protein.physical.links.v12.0.txt.gz", "human_part.links.txt.gz"),
        "sequences": ("4932.protein.sequences.v12.0.fa.gz", "human_part.fa.gz"),
        "aliases": ("4932.protein.aliases.v12.0.txt.gz", "human_part.aliases.txt.gz"),
    }
    return {
        key: {"yeast": str(folder / yeast), "human": str(folder / human)}
        for key, (yeast, human) in files.items()
    }


def curated(shared, name):
    """A table of curated orthologs, complexes or later interactions."""
    return pd.read_csv(shared / f"studies/alignment/data/{name}.tsv.gz", sep="\t", dtype=str)


class CuratedPairs:
    """Which pairs with a hit are `true`, and which are `judged`: those of a human and another
    protein that both have some ortholog in each other's species, less the unsure ones."""

    def __init__(self, shared, hits):
        problem = hits.problem
        other, human = (problem.describe(end) for end in (hits.first, hits.second))
        pairs = other.assign(human=human["protein"].where(human["species"] == "human"))
        truth = curated(shared, "five_species/orthologs")
        verdict = pairs.merge(truth, how="left")["ortholog"]
        listed = curated(shared, "five_species/judged").assign(listed=True)
        both = [
            own.assign(against=theirs["species"]).merge(listed, how="left")["listed"].notna()
            for own, theirs in ((other, human), (human, other))
        ]
        sure = pairs["human"].notna() & (verdict != "unsure")
        self.species = other["species"].to_numpy()
        self.true = (verdict == "yes").to_numpy()
        self.judged = (sure & both[0] & both[1]).to_numpy()
        self.human_is_listed = (sure & pairs["human"].isin(listed["protein"])).to_numpy()
        self.total = truth.query("ortholog == 'yes'")["species"].value_counts()


def napabench(shared, name, folder):
    """The networks, the similarity files, and the arguments of `read_references`."""
    data, folder = shared / "data/alignment", folder / name
    unpack(data / f"napabench/{name}_family1.tar.gz", folder)
    networks, truth = (
        {path.stem: path for path in sorted(folder.glob(x))} for x in ("*.net", "*.fo")
    )
    smetana = data / f"peers/{name}_family1.smetana.tsv"
    compare = {"SMETANA": smetana} if smetana.exists() else {}
    return networks, sorted(folder.glob("*.sim")), {"truth": truth, "compare": compare}


def nmtf_oracle(shared):
    """The problem given to the authors' MATLAB code, and all that is recorded of that run."""
    oracle = json.loads((shared / "data/alignment/oracle/nmtf_reference.json").read_text())
    offsets = np.cumsum([0, *oracle["sizes"]])
    matrices = (sparse.csr_array(np.array(oracle[name], float)) for name in "AR")
    return Problem(("a", "b", "c"), offsets, np.arange(offsets[-1]), *matrices), oracle
