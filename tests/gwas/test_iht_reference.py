"""Against the published fit and MendelIHT's own runs."""

import numpy as np
import pytest

from genesieve.gwas.iht.estimators import IHT, IHTCV
from genesieve.gwas.iht.multivariate import MultivariateIHTCV
from tests.gwas.references import References


@pytest.fixture(scope="module")
def references(shared):
    return References(shared)


def test_the_published_fit(references):
    fit = IHT(7).fit(references.genotypes, references.y, references.sex)
    assert fit.loglik_ == pytest.approx(-1397.88074, abs=5e-6)
    assert (fit.support_ + 1).tolist() == [3137, 4246, 4717, 6290, 7755, 8375, 9415]
    published = references.runs["docs_k7"]
    np.testing.assert_allclose(fit.coef_[fit.support_], published["beta"], atol=2e-5)
    np.testing.assert_allclose([fit.intercept_, *fit.covariate_coef_], published["c"], atol=2e-5)
    assert fit.pve_ == pytest.approx(published["pve"], abs=1e-5)


def test_no_log_likelihood_is_below_mendeliht_s_and_equal_supports_give_equal_ones(references):
    same_support = 0
    for name, loglik, fit in references.fits():
        assert fit.loglik_ > loglik - 0.01, name
        if (fit.support_ + 1).tolist() == references.runs[name]["snp"]:
            assert fit.loglik_ < loglik + 0.01, name
            same_support += 1
    assert same_support >= 12


@pytest.mark.parametrize(
    ("trait", "family", "link"),
    [
        ("cloglog", "bernoulli", "cloglog"),
        ("gamma", "gamma", "inverse"),
        ("invgauss", "inverse_gaussian", "inverse_square"),
    ],
)
def test_the_runs_that_mendeliht_aborts(references, trait, family, link):
    fit = IHT(10, family=family, link=link).fit(references.genotypes, references.traits[trait])
    assert np.isfinite(fit.loglik_)
    assert {4070, 6949, 8213, 8947} < set(fit.support_ + 1)  # the four largest true effects


def test_cross_validation_curve(references):
    fit = IHTCV(20, cv=references.traits.fold)
    fit.fit(references.genotypes, references.y, references.sex)
    # Beyond the true SNPs the two stop at different local optima. MendelIHT sums over a fold.
    theirs = np.array(references.runs["cv_docs"]["cv_loss"]) / 200
    np.testing.assert_allclose(fit.cv_mean_[[1, 2, 3, 6, 7]], theirs[[0, 1, 2, 5, 6]], rtol=1e-3)
    assert fit.k_ == 7


@pytest.mark.parametrize(
    ("name", "trait", "family"),
    [("cv_logit", "logit", "bernoulli"), ("cv_poisson", "poisson", "poisson")],
)
def test_cross_validation_of_other_families(references, name, trait, family):
    run = references.runs[name]
    fit = IHTCV(path=run["path"], cv=references.traits.fold, family=family)
    fit.fit(references.genotypes, references.traits[trait])
    theirs = np.array(run["cv_loss"]) / 200
    assert fit.cv_mean_[0] == pytest.approx(theirs[0], rel=1e-4)
    assert (abs(fit.cv_mean_ - theirs) < fit.cv_se_).all()


def test_multivariate_cross_validation_chooses_the_same_k(references):
    run = references.runs["cv_multivariate"]
    fit = MultivariateIHTCV(path=run["path"], cv=references.traits.fold)
    assert fit.fit(*references.multivariate()).k_ == run["best_k"]
