"""Image denoising with the SVD (lesson 06). Only noise.py needs more than NumPy."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
