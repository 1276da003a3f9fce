# Keep results true to their inputs, and say how a run ended. Comes after all other rules.

from functools import cache, partial

from snakemake.io import is_callable
from snakemake.logging import logger

from genesieve.pages.index import closing_words, write_index
from genesieve.runs.folders import StudyFolder
from genesieve.runs.hooks import begin_run, end_run, studies_in
from genesieve.runs.stamps import stamp_study, stamps_for


def needs_inputs():
    """Figures and reports are made from saved tables, so the user's files may be gone by then."""
    targets = workflow.dag_settings.targets
    only_figures = targets and all("figures" in Path(target).parts for target in targets)
    return workflow.executor_plugin is not None and not only_figures


@cache
def users_files(folder):
    """Stamp a study, and return those of its inputs that no rule makes."""
    study = SETTINGS[folder.analysis].get(folder.name)
    files = [
        path
        for path in (plan_of(folder.analysis).inputs(study) if study else [])
        if not any(each.is_producer(path) for each in workflow.rules)
        and (needs_inputs() or os.path.exists(path))
    ]
    if workflow.is_main_process:
        try:
            stamp_study(folder, files)
        except InputError as error:
            refuse(f"configuration, {folder.analysis}.{folder.name}: {error}")
    return files


def stamps(stamped, declared, wildcards):
    """The further inputs of a job of the rule `stamped`, given the inputs that it has `declared`."""
    analysis = wildcards.get("analysis") or Path(stamped.output[0]).parts[1]
    folder = StudyFolder(analysis, wildcards.study)
    inputs = [
        stamped.apply_input_function(item, dict(wildcards))[0] if is_callable(item) else item
        for item in declared
    ]
    return stamps_for(folder, users_files(folder), inputs)


for each in set(workflow.rules) - OTHERS_RULES:
    if "study" in each.wildcard_names:
        each.set_input(partial(stamps, each, list(each.input)))


def close_run(run_logs):
    failures = end_run(workflow.dag, run_logs)
    write_index()
    lines = ["", *failures, *closing_words(studies_in(workflow.dag))]
    logger.warning("\n".join(lines), extra={"is_closing": True})


onstart:
    if not workflow.touch:
        begin_run(workflow.dag)


onsuccess:
    close_run(log)


onerror:
    close_run(log)
