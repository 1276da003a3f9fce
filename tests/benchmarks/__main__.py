"""Run all benchmarks, or those named, and gather every page's results in one summary."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.benchmarks.harness import PAGES

INTRODUCTION = "Gathered from the other pages by `make benchmark`. Each page gives its method."


def benchmark_names():
    """The modules that can be run and that write a page."""
    sources = {path.stem: path.read_text() for path in Path(__file__).parent.glob("[a-z]*.py")}
    return sorted(key for key, text in sources.items() if re.search("(?s)publish.*__main__", text))


def read_page(name):
    """Return a page's main table, and its hardware and software."""
    text = (PAGES / f"{name}.md").read_text()
    header, _, *rows = (
        [cell.strip() for cell in line.strip("|").split(" | ")]
        for line in text.split("\n\n")[1].splitlines()
    )
    link = f"[{name}]({name}.md)"
    hardware, software = re.search(r"` on (.*); (.*)\.\n$", text).groups()
    results = pd.DataFrame(rows, columns=header).assign(Page=link)
    verdicts = [row[-1] for row in rows if row[-1] and header[-1] == "Met"]
    met = f"{verdicts.count('yes')} of {len(verdicts)}"
    return results, {"Page": link, "Targets met": met, "Hardware": hardware, "Software": software}


def summarise(names):
    tables, pages = zip(*map(read_page, names), strict=True)
    results = pd.concat(tables).fillna("")
    columns = ["Page", "What", "genesieve", "Compared with"]
    sections = {
        "Ratios, above 1 where genesieve is ahead": results.loc[
            results["Ratio"] != "", [*columns, "Ratio"]
        ],
        "Targets missed": results.loc[results["Met"] == "**no**", [*columns, "Target"]],
        "Hardware and versions": pd.DataFrame(pages),
    }
    parts = ["# All benchmarks", INTRODUCTION]
    for heading, frame in sections.items():
        parts += [f"## {heading}", frame.to_markdown(index=False, disable_numparse=True)]
    (PAGES / "summary.md").write_text("\n\n".join(parts) + "\n")


def main():
    known = benchmark_names()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=known, help=", ".join(known))
    # A process each, so that none inherits another's threads or memory.
    failed = [
        name
        for name in parser.parse_args().names
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode
    ]
    if failed:
        sys.exit(f"The summary was not rewritten, since these failed: {', '.join(failed)}")
    summarise(known)


if __name__ == "__main__":
    main()
