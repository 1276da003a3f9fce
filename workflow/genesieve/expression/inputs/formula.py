"""A study's model in words: which columns of the sheet it holds, and which one is tested."""

import re
from dataclasses import dataclass

from genesieve.errors import InputError
from genesieve.expression.settings import Layout

MAX_PRODUCTS = 6
_FACTOR = re.compile(r"(?:as\.factor|factor|C)\((.+)\)")


@dataclass(frozen=True)
class Formula:
    """Terms, each a product of columns, beside an intercept. `factors` are never numbers."""

    terms: list[tuple[str, ...]]
    tested: str
    factors: list[str]

    @classmethod
    def of(cls, layout: Layout) -> "Formula":
        """Return the model that `design` spells out, or else the one of the simple keys."""
        terms: list[tuple[str, ...]]
        factors: list[str]
        if layout.design is None:
            tested = layout.trait_column or layout.group_column
            terms, factors = [(name,) for name in (*(layout.covariates or ()), tested)], []
        else:
            terms, factors, last = _parse(layout.design)
            named = (name for term in terms for name in term)
            wanted = (layout.trait_column or layout.group_column).casefold()
            tested = next((name for name in named if name.casefold() == wanted), last)
        is_group = tested.casefold() == layout.group_column.casefold() and not layout.trait_column
        factors += [tested] * bool(is_group or layout.groups) + layout.categorical
        if layout.pair_column:
            terms.append((layout.pair_column,))
            factors.append(layout.pair_column)
        return cls(terms, tested, factors)

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.terms for name in term))

    @property
    def modifiers(self) -> list[str]:
        """The columns on which the tested one's effect may depend."""
        beside = (name for term in self.terms if self.tested in term for name in term)
        return [name for name in dict.fromkeys(beside) if name != self.tested]

    def __str__(self) -> str:
        return "~ " + " + ".join(":".join(term) for term in self.terms)


def _parse(text: str) -> tuple[list[tuple[str, ...]], list[str], str]:
    """Return the terms, the columns marked as factors, and the column that is written last."""
    import formulaic  # a quarter of a second, which simple keys can save

    if text.count("*") > MAX_PRODUCTS or re.search(r"\*\*|\^", text):
        raise InputError(f"design: a formula may hold {MAX_PRODUCTS} products, and no powers")
    try:
        parsed = formulaic.Formula(text.strip().removeprefix("~"), _ordering="none")
    except (formulaic.errors.FormulaicError, SyntaxError, RecursionError) as error:
        raise InputError(f"design: {str(error).splitlines()[0]} ({text})") from None
    if not isinstance(parsed, formulaic.SimpleFormula):
        raise InputError(
            f"design: write only what follows the ~, and put a random effect in `subject_column` "
            f"({text})"
        )
    terms, factors = [], []
    for term in parsed:
        names = []
        for factor in term.factors:
            if factor.eval_method.value == "lookup":
                names.append(factor.expr)
            elif marked := _FACTOR.fullmatch(factor.expr):
                names.append(marked[1].strip("`"))
                factors.append(names[-1])
            elif factor.eval_method.value != "literal":
                raise InputError(f"design: {factor.expr} is not a column; add it to the sheet")
        terms += [tuple(names)] * bool(names)
    if not terms:
        raise InputError(f"design: {text} names no column of the sheet")
    return terms, factors, terms[-1][-1]
