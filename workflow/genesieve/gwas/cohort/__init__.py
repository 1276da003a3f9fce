"""A study's samples: their traits, covariates, ancestry and relatives."""
