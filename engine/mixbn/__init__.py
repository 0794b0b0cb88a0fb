"""Static, dynamic and mixed Bayesian networks from diary data."""

import lazy_loader

# The stub beside this file lists the API. Names load on first use, so `mixbn --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
