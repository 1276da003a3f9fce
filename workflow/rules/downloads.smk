# Public data.
#
# Needs: workflow/data/downloads.yaml, and the network or a mirror.
# Makes: resources/downloads/<name>.

DOWNLOADS = {
    f"{folder}/{name}": file
    for folder, source in load_yaml(ROOT / "workflow" / "data" / "downloads.yaml").items()
    for name, file in source["files"].items()
}


rule download_file:
    """Fetch one file and check it. The mirror is no parameter: changing it fetches nothing anew."""
    output:
        file="resources/downloads/{name}",
    log:
        "logs/downloads/{name}.log",
    benchmark:
        "logs/downloads/{name}.benchmark.tsv"
    wildcard_constraints:
        name=one_of(DOWNLOADS),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300),
        runtime=scaled(30),
    params:
        url=lambda wildcards: DOWNLOADS[wildcards.name]["url"],
        sha256=lambda wildcards: DOWNLOADS[wildcards.name]["sha256"],
    script:
        "../../scripts/shared/download_file.py"
