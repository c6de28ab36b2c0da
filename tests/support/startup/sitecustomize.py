"""Makes the processes that tests start import postroom without garbage collection.

What the import makes lives as long as the process, so it is then frozen, as the `postroom` command does.
Scanning it takes about a third of a short process's time. Later objects are collected as usual.
"""

import gc
import sys
from importlib.machinery import PathFinder, SourceFileLoader


class _FreezingLoader(SourceFileLoader):
    def exec_module(self, module):
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            super().exec_module(module)
        finally:
            gc.freeze()
            if was_enabled:
                gc.enable()


class _PackageFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name) if name == "postroom" else None
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _FreezingLoader(name, spec.origin)
        return spec


sys.meta_path.insert(0, _PackageFinder)
