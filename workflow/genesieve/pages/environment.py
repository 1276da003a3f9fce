"""The templates of all pages, which escape whatever they are given."""

from typing import Any

import jinja2


def analysis_title(analysis: str) -> str:
    """Return what headings call an analysis."""
    return {"gwas": "GWAS", "evidence": "Genes across analyses"}.get(analysis, analysis.title())


def render(template: str, **values: Any) -> str:
    """Return a template of ``pages/templates`` as HTML."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("genesieve.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["analysis_title"] = analysis_title
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(template).render(values)
