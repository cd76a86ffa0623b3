"""Code that hides PyTorch from a program. SciPy stumbles over a None in `sys.modules`."""

WITHOUT_PYTORCH = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
"""
