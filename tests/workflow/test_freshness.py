"""A study's folder holds what its present inputs and settings made, and nothing else of ours."""

import hashlib
import json
import os
import shutil
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from genesieve import cli
from genesieve.errors import InputError
from genesieve.results import read_result
from genesieve.runs import checksums
from genesieve.runs.folders import StudyFolder
from genesieve.runs.hooks import end_run
from genesieve.runs.provenance import checksums_as_read
from genesieve.runs.stamps import stamp_of, stamp_study
from tests.runs import ROOT, call, jobs_in

FILES = {"matrix": "matrix.csv", "samples": "samples.csv"}
STUDY = FILES | {"groups": ["normal", "tumour"], "scale": "log2"}
FOLDER = StudyFolder("expression", "mine")
LONG_AGO = (1e9, 1e9)


def write_matrix(path, changed):
    """Five genes rise, from the one numbered `changed`. The file's size is always the same."""
    values = np.random.default_rng(1).normal(5, 0.2, (200, 12)) + np.linspace(-2, 1, 200)[:, None]
    values[changed : changed + 5, 6:] += 2.5
    frame = pd.DataFrame(values).add_prefix("S").add_prefix("G", axis=0).rename_axis("gene")
    frame.to_csv(path, float_format="%.4f")


def selected(folder):
    return set(read_result(folder / FOLDER.path / "selected.tsv")["gene"])


def genesieve(folder, studies, *arguments, check=True):
    (folder / "config.yaml").write_text(json.dumps({"expression": studies}))
    command = cli.snakemake_command([*arguments, "--cores", "1", "--directory", str(folder)])
    return call(*command, cwd=ROOT, check=check)


def planned(folder, study):
    return {rule for rule, _ in jobs_in(genesieve(folder, {"mine": study}, "--dry-run"))}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A working directory in which a good study has run beside a bad one, and what it printed."""
    folder = tmp_path_factory.mktemp("fresh")
    write_matrix(folder / "matrix.csv", changed=0)
    (folder / "broken.csv").write_text((folder / "matrix.csv").read_text() + "G200" + ",oops" * 12)
    (folder / "truth.csv").write_text(
        "gene,changed\n" + "".join(f"G{n},{int(n < 5)}\n" for n in range(200))
    )
    groups = {"sample": [f"S{n}" for n in range(12)], "group": np.repeat(STUDY["groups"], 6)}
    pd.DataFrame(groups).to_csv(folder / "samples.csv", index=False)
    studies = {"bad": STUDY | {"matrix": "broken.csv"}, "mine": STUDY | {"truth": "truth.csv"}}
    return folder, genesieve(folder, studies, check=False)


@pytest.fixture
def finished(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy")


def test_a_bad_study_stops_no_other_and_says_why_in_a_few_lines(first_run):
    folder, printed = first_run
    assert selected(folder) >= {f"G{n}" for n in range(5)}
    assert len(printed.splitlines()) <= 25
    *_, page, failure, index = printed.splitlines()
    assert page.strip() == "results/expression/mine/study.html"
    assert failure.startswith("expression/bad FAILED: broken.csv, line 202")
    assert index.endswith("results/index.html")
    assert "Failed: broken.csv, line 202" in (folder / "results/index.html").read_text()
    assert "Error in rule" in next(folder.glob(".snakemake/log/*")).read_text()


def test_a_moved_working_directory_with_touched_files_is_up_to_date(finished):
    (finished / "matrix.csv").touch()
    assert planned(finished, STUDY | {"truth": "truth.csv"}) == set()


def test_an_input_replaced_by_an_older_file_is_read_and_unwanted_results_go(finished):
    write_matrix(finished / "matrix.csv", changed=20)
    os.utime(finished / "matrix.csv", LONG_AGO)
    results = finished / FOLDER.path
    (results / "figures" / "notes.txt").write_text("mine")
    assert (results / "metrics.tsv").exists()
    genesieve(finished, {"mine": STUDY})

    assert selected(finished) >= {f"G{n}" for n in range(20, 25)}
    assert "G0" not in selected(finished)
    recorded = json.loads((results / "provenance.json").read_text())["inputs"]["matrix.csv"]
    assert recorded == hashlib.sha256((finished / "matrix.csv").read_bytes()).hexdigest()
    assert not [*results.glob("metrics.tsv"), *results.glob("figures/roc.*")]
    assert (results / "figures" / "notes.txt").read_text() == "mine"
    assert not (finished / "results" / "outdated").exists()


def test_a_failed_run_leaves_no_old_result_in_the_folder_and_loses_none(finished):
    before = (finished / FOLDER.path / "genes.tsv").read_bytes()
    shutil.copy(finished / "broken.csv", finished / "matrix.csv")
    genesieve(finished, {"mine": STUDY}, check=False)
    left = {path.name for path in checksums.files_in(finished / FOLDER.path)}
    assert left - {"inputs_checked"} == {"FAILED.txt"}
    assert (finished / FOLDER.outdated / "genes.tsv").read_bytes() == before


def test_a_mistyped_path_in_a_finished_study_is_refused_but_figures_need_no_input(finished):
    printed = genesieve(finished, {"mine": STUDY | {"matrix": "corrected.cvs"}}, check=False)
    assert f"expression.mine: no file 'corrected.cvs' in {finished}" in printed
    assert len(printed.splitlines()) <= 2
    (finished / "matrix.csv").unlink()
    genesieve(finished, {"mine": STUDY}, "figures", "--dry-run")


def test_results_that_snakemake_has_no_record_of_are_made_again(finished):
    shutil.rmtree(finished / ".snakemake")
    assert "shave_genes" in planned(finished, STUDY | {"groups": ["tumour", "normal"]})


def test_no_job_starts_before_its_studys_check_has_passed(finished):
    (finished / "truth.csv").write_text("")
    studies = {"other": STUDY | {"truth": "truth.csv"}}
    genesieve(finished, studies, check=False)
    started = [log.stem for log in finished.glob("logs/expression/other/*.log")]
    assert started == ["check_expression_inputs"]


def test_a_job_that_passes_on_a_retry_has_not_failed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.log").write_text("Error in rule fit:\n    log: fit.log (check log file(s)\n")
    job = Mock(log=["fit.log"], output=[FOLDER.path / "fit"], wildcards_dict={"study": FOLDER.name})
    for has_finished in (False, True):
        FOLDER.begin(planned=job.output, to_make=job.output, is_whole=False)
        dag = Mock(jobs=[job], **{"finished.return_value": has_finished, "bfs.return_value": [job]})
        assert end_run(dag, ["run.log"]) == []
        assert bool(FOLDER.failure) != has_finished


def test_a_model_of_a_study_that_is_not_configured_is_a_users_file(tmp_path):
    model = "results/literature/earlier/model.npz"
    (tmp_path / model).parent.mkdir(parents=True)
    for name in (model, "new.csv"):
        (tmp_path / name).touch()
    study = {"model": model, "predict": {"table": "new.csv"}}
    (tmp_path / "config.yaml").write_text(json.dumps({"literature": {"mine": study}}))
    output = call(*cli.snakemake_command(["--dry-run", "-d", str(tmp_path)]), cwd=ROOT)
    assert "train_best" not in {rule for rule, _ in jobs_in(output)}


class TestWithoutSnakemake:
    @pytest.fixture(autouse=True)
    def in_an_empty_folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

    def test_a_file_is_read_again_only_after_a_change_that_may_keep_its_size_and_date(
        self, tmp_path, monkeypatch
    ):
        reads, digest = [], hashlib.file_digest
        monkeypatch.setattr(hashlib, "file_digest", lambda *args: reads.append(1) or digest(*args))
        for content in (b"first", b"other"):
            (tmp_path / "data").write_bytes(content)
            os.utime("data", LONG_AGO)
            found = {checksums.checksum("data") for _ in range(3)}
            assert found == {hashlib.sha256(content).hexdigest()}
        assert len(reads) == 2

    def test_a_folders_checksum_follows_its_files_and_their_names(self, tmp_path):
        paper = tmp_path / "papers" / "2020" / "a.txt"
        paper.parent.mkdir(parents=True)
        steps = [paper.touch, lambda: paper.write_text("x"), lambda: paper.rename("papers/b.txt")]
        assert len({(step(), checksums.checksum("papers"))[1] for step in steps}) == 3

    def test_a_folders_checksum_follows_links_as_its_readers_do(self, tmp_path):
        for name in ("quants", "elsewhere"):
            (tmp_path / name).mkdir()
        (tmp_path / "quants" / "first").symlink_to(tmp_path / "elsewhere")
        before = checksums.checksum("quants")
        (tmp_path / "elsewhere" / "quant.sf").write_text("x")
        assert checksums.checksum("quants") != before

    def test_a_users_file_among_outdated_results_is_spared(self):
        page = FOLDER.path / "study.html"
        for _ in range(2):
            FOLDER.begin(planned=[page], to_make=[page], is_whole=True)
            page.write_text("made")
        (FOLDER.outdated / "notes").write_text("mine")
        FOLDER.end("")
        assert list(FOLDER.outdated.iterdir()) == [FOLDER.outdated / "notes"]

    def test_a_file_that_changes_during_the_run_gets_no_provenance(self, tmp_path):
        (tmp_path / "data").write_text("first")
        stamp_study(FOLDER, ["data"])
        (tmp_path / "data").write_text("second")
        with pytest.raises(InputError, match="data changed while the study ran"):
            checksums_as_read(FOLDER, ["data"], [stamp_of(FOLDER, "data")])

    def test_a_users_file_in_a_folder_that_a_job_makes_is_spared(self):
        work = FOLDER.path / "converted" / "first"
        FOLDER.begin(planned=[work], to_make=[work], is_whole=True)
        work.mkdir(parents=True)
        (work / "ours").touch()
        FOLDER.end("")
        (work / "theirs").write_text("notes")
        FOLDER.begin(planned=[], to_make=[], is_whole=True)
        assert not work.parent.exists()
        assert checksums.files_in(FOLDER.path) == [
            FOLDER.path / "your_files/converted/first/theirs"
        ]

    def test_a_run_for_one_file_removes_no_other_but_the_page(self):
        first, second = FOLDER.path / "first.tsv", FOLDER.path / "second.tsv"
        FOLDER.begin(planned=[first, second], to_make=[first, second], is_whole=True)
        second.write_text("made")
        (FOLDER.path / "study.html").write_text("made")
        FOLDER.begin(planned=[first], to_make=[first], is_whole=False)
        assert checksums.files_in(FOLDER.path) == [second]
