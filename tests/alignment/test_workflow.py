import io
import runpy
import tarfile
from types import SimpleNamespace

import pandas as pd
import pytest

from genesieve.alignment import align, find_orthologs, plan
from genesieve.errors import InputError
from genesieve.results import read_result, read_summary
from genesieve.runs.configuration import load_settings
from tests.conftest import ROOT

FUSE = {"ranks": 8, "max_iterations": 20}
AWKWARD_NAMES = ("007", "NA", '=../{x} ("a|b*')


def test_a_users_study_gives_the_librarys_result(simulation, run_workflow, tmp_path):
    simulation.write(tmp_path / "my data")
    (tmp_path / "peer.txt").write_text("simulated1_p1 simulated2_p1\n")
    files = plan.simulated_files(3, "my data")
    for key in ("networks", "truth", "annotations"):
        files[key] = dict(zip(AWKWARD_NAMES, files[key].values(), strict=True))
    study = files | {
        "methods": ["fuse", "refined"],
        "fuse": FUSE,
        "sweep": {"gamma": [0.01], "alpha": [1], "ranks": [4], "max_iterations": 20},
        "compare": {"$peer$": "peer.txt"},
    }
    inputs = {path: path.read_bytes() for path in (tmp_path / "my data").iterdir()}
    run_workflow(tmp_path, {"alignment": {"my study": study}}, cores=2)
    assert {path: path.read_bytes() for path in (tmp_path / "my data").iterdir()} == inputs

    results = tmp_path / "results/alignment/my study"
    networks = {name: tmp_path / path for name, path in files["networks"].items()}
    for method in study["methods"]:
        expected = align(networks, tmp_path / files["similarity"][0], method, threads=1, **FUSE)
        found = read_result(results / method / "clusters.tsv", text=["species"])
        assert found.to_dict() == expected.to_dict()
        assert set(found["species"]) == set(AWKWARD_NAMES)
    findings = find_orthologs(networks, tmp_path / files["similarity"][0])
    for name in ("orthologs", "interactions"):
        expected = getattr(findings, name).filter(regex="^(?!symbol|evidence)")  # from the GAF
        found = read_result(results / f"{name}.tsv", text=expected.select_dtypes(object))
        pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False)
    metrics = read_result(results / "metrics.tsv").set_index("method")
    assert metrics.index.tolist() == ["refined", "fuse", "reciprocal_best_hits", "$peer$"]
    assert metrics.loc["refined", "bp_share"] > metrics.loc["fuse", "bp_share"]
    sweep = read_result(results / "sweep.tsv").set_index("setting")["correct_nodes"]
    assert sweep["gamma"] == metrics.loc["fuse", "correct_nodes"] != sweep["alpha"]
    assert read_summary(results / "summary.tsv")["hit_rows"] == str(len(simulation.similarity))
    assert len(list(results.glob("figures/*.png"))) == 6
    assert "\t=" not in (results / "refined/clusters.tsv").read_text().replace('"', "")

    del study["truth"]
    planned = run_workflow(tmp_path, {"alignment": {"my study": study}}, "--dry-run").stdout
    assert "read_references" in planned
    assert "factorise_networks" not in planned


def test_the_check_refuses_a_wrong_reference(run_workflow, tmp_path):
    for name, text in {"a": "a1 a2\n", "b": "b1 b2\n", "hits": "a1 b1 0\n", "gaf": "a1\n"}.items():
        (tmp_path / name).write_text(text)
    study = {"networks": {"a": "a", "b": "b"}, "similarity": ["hits"], "annotations": {"a": "gaf"}}
    checked = "results/alignment/mine/inputs_checked"
    result = run_workflow(tmp_path, {"alignment": {"mine": study}}, checked, check=False)
    assert "genesieve: gaf: not a GAF file" in result.stdout


def test_the_archive_gives_only_the_wanted_files_and_no_link(tmp_path):
    (tmp_path / "mine").write_text("mine")
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("dataset/link.tab")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "mine")
        archive.addfile(link)
        for name in ("dataset/a.tab", "../mine", "dataset/../../mine", str(tmp_path / "mine")):
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"data"))
    (folder := tmp_path / "out").mkdir()
    job = SimpleNamespace(
        input=SimpleNamespace(archive=tmp_path / "data.tar.gz"),
        output=SimpleNamespace(files=[folder / "a.tab", folder / "link.tab"]),
    )
    runpy.run_path(ROOT / "scripts/alignment/unpack_five_species.py")["main"](job)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a.tab": "data"}
    assert (tmp_path / "mine").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.tar.gz", "mine", "out"]


def test_wrong_scores_are_explained_on_the_terminal(run_workflow, tmp_path):
    for name, text in {"a": "a1 a2\n", "b": "b1 b2\n", "hits": "a1 b1 250\n"}.items():
        (tmp_path / name).write_text(text)
    study = {"networks": {"a": "a", "b": "b"}, "similarity": ["hits"], "score": "evalue"}
    result = run_workflow(tmp_path, {"alignment": {"mine": study}}, check=False)
    assert result.returncode
    assert "genesieve: hits: the scores, from 250 to 250, are bit scores" in result.stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"similarity": None}, "give networks and similarity"),
        ({"networks": dict.fromkeys(map(str, range(65)), "x")}, "65 entries; the limit is 64$"),
        ({"similarity": None, "sequences": {"a": "a.fa"}}, "sequences lacks 'b'"),
        ({"truth": {"a": "x"}, "orthologs": "y"}, "not both"),
        ({"simulate": {}}, "takes no networks"),
        ({"annotations": {"c": "x"}}, "annotations names 'c'"),
        ({"similarity": [{"file": "x", "species": ["a", "c"]}]}, "similarity names 'c'"),
        ({"fuse": {"ranks": {"a": 5}}}, "must name all"),
        ({"fuse": {"gama": 1}}, "did you mean 'gamma'"),
        ({"compare": {"fuse": "x"}}, "one of this workflow's methods"),
    ],
)
def test_wrong_settings_are_refused(change, message):
    study = {"networks": {"a": "a", "b": "b"}, "similarity": ["hits"]} | change
    with pytest.raises(InputError, match=message):
        load_settings(ROOT, {"alignment": {"mine": study}})
