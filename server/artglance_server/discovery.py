"""Commands, routes and chores are found by the folder they are in."""

import importlib
import pkgutil
from types import ModuleType


def modules_in(package_name: str) -> list[ModuleType]:
    package = importlib.import_module(package_name)
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package_name}.{name}") for name in names if name[0] != "_"]
