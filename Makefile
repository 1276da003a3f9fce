PYTHON ?= python3
# Further arguments for Snakemake, as in: make run ARGS="--configfile mine.yaml"
ARGS ?=

UV_VERSION := 0.14.0
SNAKEMAKE := .venv/bin/snakemake --cores all
RUN := .venv/bin/genesieve run
PLOT_RULES = $(shell sed -n 's/^rule \(plot_.*\):/\1/p' workflow/rules/*.smk)

.PHONY: run test test-deployment figures report lint benchmark lock setup

run: setup
	@$(RUN) $(ARGS)

test: setup
	.venv/bin/pytest --numprocesses 2 --dist loadfile

test-deployment: setup
	.venv/bin/pytest -m deployment

figures: setup
	@$(RUN) figures --forcerun $(PLOT_RULES) --allowed-rules figures $(PLOT_RULES) $(ARGS)

report: run
	$(SNAKEMAKE) --report report.html $(ARGS)

lint: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow/rules
	.venv/bin/snakemake --lint

benchmark: setup
	.venv/bin/python -m tests.benchmarks

lock: setup
	.venv/bin/python envs/lock.py

# Needs Graphviz. Leaves out the two rules that everything leads to, and edges that others imply.
docs/images/rules.svg: Snakefile $(wildcard workflow/rules/*.smk) | setup
	.venv/bin/snakemake --rulegraph \
	    | gvpr -c 'N {color = "#0072B2"} N [label == "all" || label == "record_study"] {delete(root, $$)}' \
	    | tred | dot -Grankdir=LR -Gnodesep=0.12 -Granksep=0.3 -Tsvg -o $@

setup: .venv/installed

# Snakemake cannot run scripts from an environment whose path has a space, so in such a folder
# .venv links to the user's cache. Without bytecode, every job would start two seconds late.
.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) envs/check_platform.py
	@set -e; case "$$PWD" in \
	    *[!A-Za-z0-9_./-]*) \
	        venv="$${XDG_CACHE_HOME:-$$HOME/.cache}/genesieve/venv-$$(pwd | cksum | cut -d' ' -f1)"; \
	        mkdir -p "$$venv"; ln -sfn "$$venv" .venv;; \
	    *) venv="$$PWD/.venv";; \
	esac; \
	echo "Installing into $$venv"; \
	$(PYTHON) -m venv "$$venv"; \
	"$$venv/bin/python" -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION); \
	"$$venv/bin/uv" pip install --quiet --python "$$venv/bin/python" --compile-bytecode \
	    --requirement envs/requirements.txt --editable .; \
	"$$venv/bin/python" -m compileall -q workflow
	@touch $@
