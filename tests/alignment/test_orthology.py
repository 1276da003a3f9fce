"""Small situations in which an aligner is easily misled."""

import numpy as np
import pandas as pd
import pytest

from genesieve.alignment import (
    align,
    find_orthologs,
    read_problem,
    read_references,
    score_alignments,
)
from genesieve.alignment.aligners.baselines import reciprocal_best_hits
from genesieve.alignment.aligners.hits import Hits
from genesieve.alignment.aligners.methods import ALIGNERS
from genesieve.alignment.aligners.probability import ortholog_probability
from genesieve.alignment.evaluation.measures import pair_accuracy
from genesieve.errors import InputError
from tests.alignment.datasets import CuratedPairs


def networks(**edges):
    return {name: [edge.split(":") for edge in text.split()] for name, text in edges.items()}


def hits(text):
    """From "a1:b1:150", whose E-value is 1e-150."""
    return [(a, b, 10.0 ** -int(power)) for a, b, power in (x.split(":") for x in text.split())]


def clusters(*arguments, **options):
    table = align(*arguments, **options)
    return sorted(table.groupby("cluster")["protein"].agg(" ".join))


@pytest.mark.parametrize("method", ["refined", "families"])
def test_conserved_interactions_do_not_overrule_a_far_better_hit(method):
    edges = networks(a="a1:a2 a1:a3 a1:a4", b="b9:b2 b9:b3 b9:b4 b1:b5")
    found = clusters(edges, hits("a1:b1:150 a1:b9:45 a2:b2:100 a3:b3:100 a4:b4:100"), method)
    assert found == ["a1 b1", "a2 b2", "a3 b3", "a4 b4"]


@pytest.mark.parametrize("method", ["refined", "families"])
def test_an_ortholog_outside_the_networks_keeps_its_place(method):
    edges, table = networks(a="a1:a2", b="b9:b2"), hits("a1:b1:170 a1:b9:40 a9:b9:170 a2:b2:100")
    assert clusters(edges, table, method) == ["a1 b1", "a2 b2", "a9 b9"]


@pytest.mark.parametrize("name", ["100{0}.P{1}", "sp|P{0}000{1}|G{1}_ORG{0}"])
def test_a_search_of_all_against_all_places_outsiders_by_their_organism(name):
    a1, a2, a9, b1, b2, b9 = (
        name.format(s, f"{s}{i}"[s == 1 :]) for s in (1, 2) for i in (1, 2, 9)
    )
    table = [(a1, b1, 1e-170), (b9, a1, 1e-40), (b9, a9, 1e-170), (a2, b2, 1e-99), (a1, a9, 1e-40)]
    found = clusters({"a": [(a1, a2)], "b": [(b9, b2)]}, table)
    assert found == [f"{a1} {b1}", f"{a2} {b2}", f"{a9} {b9}"]


@pytest.mark.parametrize("method", ["refined", "families"])
def test_species_that_were_not_compared_meet_through_a_third(method, caplog):
    edges = networks(a="a1:a2 a2:a3", b="b1:b2 b2:b3", c="c1:c2 c2:c3")
    table = hits("a1:b1:150 a2:b2:120 a3:b3:100 a1:c1:140 a2:c2:130 a3:c3:90")
    assert clusters(edges, table, method) == [f"a{i} b{i} c{i}" for i in (1, 2, 3)]
    assert "No hit joins b and c" in caplog.text or "No hit joins c and b" in caplog.text


def test_families_keeps_ancient_paralogs_apart():
    edges = networks(a="a1:a3 a2:a3", b="b1:b3 b2:b3")
    table = hits("a1:b1:170 a2:b2:170 a1:b2:50 a2:b1:50 a3:b3:100")
    assert clusters(edges, table, "families") == ["a1 b1", "a2 b2", "a3 b3"]


def test_both_copies_of_a_recent_duplicate_are_orthologs():
    found = find_orthologs(
        networks(a="a1:a3 a2:a3", b="b1:b3"), hits("a1:b1:150 a2:b1:150 a3:b3:100")
    )
    assert sorted(found.orthologs[["protein_a", "protein_b", "relation"]].to_numpy().tolist()) == [
        ["a1", "b1", "one_to_many"],
        ["a2", "b1", "one_to_many"],
        ["a3", "b3", "one_to_one"],
    ]


@pytest.mark.parametrize("second", ["P11111-2", "P11111", "P11111-PRO_0000000092"])
def test_isoforms_in_a_network_are_one_protein(second):
    edges = networks(a=f"P11111-1:P22222 {second}:P33333", b="Q11111:Q22222 Q11111:Q33333")
    found = find_orthologs(edges, hits("P11111:Q11111:150 P22222:Q22222:120 P33333:Q33333:100"))
    conserved = found.conserved_edges.query("species == 'a'")
    assert conserved[["protein_a", "other_protein_b"]].to_numpy().tolist() == [
        ["P11111", "Q22222"],
        ["P11111", "Q33333"],
    ]


def test_a_protein_of_the_network_wins_a_tie_with_one_outside():
    table = hits("a1:b1:150 " + " ".join(f"copy{i}:b1:150" for i in range(3)))
    assert clusters(networks(a="a1:a2", b="b1:b2"), table) == ["a1 b1"]


def guest_case(guest):
    edges = networks(a=f"{guest}:a2 a2:a3", b=f"b1:b3 {guest}:b2 b2:b3")
    return edges, {("a", "b"): hits(f"{guest}:b1:150 {guest}:{guest}:400 a2:b2:120 a3:b3:100")}


def test_a_bait_from_another_species_is_not_its_own_ortholog():
    assert clusters(*guest_case("P04637")) == ["P04637 b1", "a2 b2", "a3 b3"]


def test_a_rare_shared_name_that_is_no_accession_draws_a_warning(caplog):
    align(*guest_case("a1"))
    assert "a1 is in two networks and hits itself" in caplog.text


@pytest.mark.parametrize("names", ["TP53 MDM2 MDM4", "P04637 Q00987 O15151"])
def test_species_that_share_most_names_are_aligned_by_them(names, caplog):
    x, y, z = names.split()
    edges = networks(a=f"{x}:{y} {y}:{z}", b=f"{x}:{y} {x}:{z}")
    table = hits(f"{x}:{x}:400 {y}:{y}:400 {z}:{z}:400 {y}:{z}:40")
    assert clusters(edges, {("a", "b"): table}) == sorted(f"{name} {name}" for name in (x, y, z))
    assert not caplog.text


@pytest.mark.parametrize(("score", "near", "far"), [("bitscore", 9e-4, 1e-5), ("distance", 0, 70)])
def test_the_setting_says_what_a_score_is(score, near, far):
    table = [("a1", "b1", near), ("a2", "b2", near), ("a1", "b2", far), ("a2", "b1", far)]
    assert clusters(networks(a="a1:a2", b="b1:b2"), table, score=score) == ["a1 b1", "a2 b2"]
    with pytest.raises(InputError, match="cannot tell what the scores are"):
        align(networks(a="a1:a2", b="b1:b2"), pd.DataFrame(table, columns=["a", "b", "x y"]))


@pytest.fixture(scope="module")
def duplicated():
    edges = networks(a="a1:a3 a2:a3", b="b1:b3")
    return read_problem(edges, hits("a1:b1:150 a2:b1:140 a3:b3:100"))[0]


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\na1\tb1\na2\tb1\na3\tb3\n",
        "b1,a1,9\nb1,a2,8\nb3,a3,9\nb3,a3,9\n",
        "gene again ortholog\na1 a1 b1\na2 a2 b1\na3 a3 b3\n",
        "species_a protein_a species_b protein_b\na a1 b b1\nb b1 a a2\na a3 b b3\nc a1 b b3\n",
    ],
)
def test_a_truth_of_pairs(duplicated, tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    references, _ = read_references(duplicated, orthologs=tmp_path / "pairs")
    alignments = {name: ALIGNERS[name](Hits(duplicated)) for name in ("families", "refined")}
    metrics = score_alignments(duplicated, alignments, references)
    assert metrics[["pair_precision", "pair_recall"]].to_numpy().tolist() == [[1, 1], [1, 2 / 3]]


def test_a_wrong_pair_counts_only_if_the_truth_lists_both_its_proteins(duplicated, tmp_path):
    (tmp_path / "pairs").write_text("a1 b1\na3 b3\n")
    references, _ = read_references(duplicated, orthologs=tmp_path / "pairs")
    everything = score_alignments(duplicated, {"x": np.zeros(5, int)}, references).iloc[0]
    pairs = np.array([(b, a) for b in range(2) for a in range(2, 5)])
    expected = {"right_pairs": 2, "pair_precision": 2 / 4, "pair_recall": 1}
    assert pair_accuracy(duplicated, pairs, references.orthologs) == expected
    assert everything[list(expected)].to_dict() == expected


@pytest.mark.parametrize("species", ["a", "ab"])
def test_pairs_given_as_groups_are_refused_with_the_right_key(duplicated, tmp_path, species):
    (tmp_path / "pairs").write_text("a\tb\na1\tb1\na2\tb1\na3\tb3\n")
    with pytest.raises(InputError, match="give it as `orthologs`"):
        read_references(duplicated, truth=dict.fromkeys(species, tmp_path / "pairs"))


def test_curated_orthologs_of_five_species(shared, five_species):
    pairs = Hits(five_species[0])
    truth, probability = CuratedPairs(shared, pairs), ortholog_probability(pairs)
    labels = ALIGNERS["refined"](pairs)
    aligned = truth.true[truth.judged & (labels[pairs.first] == labels[pairs.second])]
    assert aligned.sum() >= 4080
    assert aligned.mean() >= 0.93
    called = truth.true[truth.judged & (probability > 0.5)]
    assert 2 * called.sum() / (len(called) + truth.total.sum()) >= 0.84
    assert truth.true[truth.judged & (probability > 0.9)].mean() >= 0.95
    assert (truth.judged & reciprocal_best_hits(pairs)).sum() == 3644
    partner = dict(
        zip(
            *(labels[pairs.problem.spans[-1]], pairs.problem.proteins[pairs.problem.spans[-1]]),
            strict=True,
        )
    )
    assert partner[labels[list(pairs.problem.proteins).index("P29037")]] == "P20226"  # Tbp, TBP
