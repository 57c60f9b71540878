"""The method table. Each module here defines one `METHOD`, and is named after it: "KMeans" is in k_means or kmeans."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from mathilda.cluster.method import Method
from mathilda.declining import Decline, choices


def find_method(name: str) -> Method:
    """The method of this name, importing no other."""
    module = _modules().get(name.lower())
    if module is None or _load(module).name != name:
        raise Decline("method", f'"{name}" is not a known method. {choices(name, all_methods())}')
    return _load(module)


def all_methods() -> dict[str, Method]:
    """Every method, by name."""
    return {method.name: method for method in map(_load, _modules().values())}


@cache
def _modules() -> dict[str, str]:
    return {module.name.replace("_", ""): module.name for module in iter_modules(__path__)}


@cache
def _load(module: str) -> Method:
    return import_module(f"{__name__}.{module}").METHOD
