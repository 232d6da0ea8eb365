"""A folder of results or a model, held in memory so that nothing stays in temporary files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

Files = Mapping[str, bytes]
StrPath = str | os.PathLike[str]

MARKER = ".emotopic"  # says which command wrote a folder


class FolderFiles(Mapping[str, bytes]):
    """The files under a folder by their relative paths, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()

    def __getitem__(self, name: str) -> bytes:
        if not (self.folder / name).is_file():
            raise KeyError(name)
        return (self.folder / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        found = sorted(path for path in self.folder.rglob("*") if path.is_file())
        return (str(path.relative_to(self.folder)) for path in found)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@contextmanager
def scratch_folder(files: Files | None = None, within: Path | None = None) -> Iterator[Path]:
    """A folder with these files, which only its owner can read and which is gone afterwards."""
    with TemporaryDirectory(prefix=".emotopic-" if within else "emotopic-", dir=within) as outer:
        folder = Path(outer, "folder")
        folder.mkdir()
        for name, content in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        yield folder


def save_files(files: Files, path: StrPath, overwrite: bool) -> None:
    """The folder appears whole or not at all. Only one of the same kind is ever replaced."""
    target = Path(path).expanduser().resolve()
    taken = target.exists() and (not target.is_dir() or any(target.iterdir()))
    if taken and (MARKER not in files or FolderFiles(target).get(MARKER) != files[MARKER]):
        raise FileExistsError(f"{path} holds something else; choose a new or empty folder")
    if taken and not overwrite:
        raise FileExistsError(f"{path} exists; overwrite=True replaces the whole folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(files, within=target.parent) as staged:
        if taken:
            target.rename(staged.with_name("replaced"))
        staged.rename(target)
