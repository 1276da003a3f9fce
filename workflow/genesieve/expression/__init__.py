"""The genes whose expression changes: linear models of any design, and kernel CCA gene shaving."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
