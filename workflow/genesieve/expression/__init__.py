"""Gene shaving: the genes on which two groups of samples disagree, by kernel CCA."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
