"""The modules that one of a user's Python files imports, kept apart from those of any other."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

_INSTALLED = {"site-packages", "dist-packages"}


class _UncachedLoader(SourceFileLoader):
    """Never takes a .pyc file, which misses an edit of the same size within the same second."""

    def path_stats(self, path: str) -> dict[str, object]:
        raise OSError


@lru_cache(maxsize=256)
def _is_library(name: str) -> bool:
    """A user's file cannot take the place of one, as tiletune may need it too."""
    if name == "tiletune" or name in sys.stdlib_module_names:
        return True
    folders = [each for each in sys.path if Path(each).name in _INSTALLED]
    spec = PathFinder.find_spec(name, folders)
    return bool(spec and spec.origin)


@lru_cache(maxsize=256)
def _imports(source: bytes) -> list[tuple[int, list[str]]]:
    """Each dotted name that may be a module, with the number of dots before it."""
    found = []
    with suppress(SyntaxError, ValueError):  # it is told when the file runs
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                found += [(0, each.name.split(".")) for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = node.module.split(".") if node.module else []
                found += [(node.level, [*package, each.name]) for each in node.names]
    return found


def _files_of(names: Sequence[str], folder: Path) -> Iterator[Path]:
    """The files that importing a dotted name from `folder` runs."""
    for name in names:
        places = folder / name / "__init__.py", folder / f"{name}.py"
        yield from [each for each in places if each.is_file()][:1]
        folder /= name


class UserModules(MetaPathFinder):
    """Those beside the file, or in a folder that it adds to sys.path.

    They are in sys.modules only while its code runs, so two folders may each have a `helper`.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._added_folders: list[str] = []
        self._outer_path: list[str] = []
        self._modules: dict[str, ModuleType | None] = {}
        self._names: set[str] = set()  # at the top level
        self._loaded_files: dict[Path, None] = {}

    def _folders(self) -> list[str]:
        if self in sys.meta_path:
            self._added_folders = [str(each) for each in sys.path if each not in self._outer_path]
        return [*self._added_folders, str(self._file.parent)]

    def files(self) -> list[Path]:
        """The file, then each that it has imported or has an import statement for, at any depth."""
        files, folders = [self._file], [Path(each) for each in self._folders()]
        for file in files:
            for level, names in _imports(file.read_bytes()):
                if not level and _is_library(names[0]):
                    continue
                places = file.parents[level - 1 : level] if level else folders
                found = next(filter(None, (list(_files_of(names, each)) for each in places)), [])
                files += [each for each in found if each not in files]
                self._names.update(names[:1] if found and not level else [])
        return list(dict.fromkeys([*files, *self._loaded_files]))

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = fullname.partition(".")[0]
        if (path is not None and top not in self._names) or _is_library(top):
            return None
        spec = PathFinder.find_spec(fullname, self._folders() if path is None else path)
        if spec is None or (path is None and not spec.origin and self._is_elsewhere(top)):
            return None
        self._names.add(top)
        self._modules.setdefault(fullname, None)
        if isinstance(spec.loader, SourceFileLoader) and spec.origin:
            spec.loader = _UncachedLoader(fullname, spec.origin)
            self._loaded_files[Path(spec.origin)] = None
        return spec

    def _is_elsewhere(self, name: str) -> bool:
        """A mere folder of a module's name gives way to the module."""
        spec = PathFinder.find_spec(name, self._outer_path)
        return bool(spec and spec.origin)

    @contextmanager
    def active(self) -> Iterator[None]:
        if self in sys.meta_path:
            yield
            return
        namesakes = {}
        if not self._names.isdisjoint(filter(sys.modules.__contains__, self._names)):
            names = [each for each in sys.modules if each.partition(".")[0] in self._names]
            namesakes = {each: sys.modules.pop(each) for each in names}
        sys.modules.update({name: each for name, each in self._modules.items() if each})
        self._outer_path = list(sys.path)
        sys.path[:0] = self._added_folders
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            self._folders()
            sys.meta_path.remove(self)
            sys.path[:] = self._outer_path
            self._modules = {name: sys.modules.pop(name, None) for name in self._modules}
            sys.modules.update(namesakes)
