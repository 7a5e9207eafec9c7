"""Rating prediction, r ≈ mean + user bias + item bias + p·q, and top-n recommendation.

Names are imported on first use, so the modules that score one newcomer (`ease`, `interest`,
`fold_in` and `coordinate_matrix`) can be imported without pandas or SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
