"""The folder that a file:// address names."""

import math
from pathlib import Path
from typing import NamedTuple

from postroom.model.errors import ConfigurationError
from postroom.storage.objects.folder import sync_folder
from postroom.storage.objects.urls import parse_folder_url


class FolderAddress(NamedTuple):
    path: Path
    settle: float  # seconds for which a listener lets a file stay incomplete and unchanged


def parse_address(address: str) -> FolderAddress:
    url, _, option = address.partition("?")
    name, _, value = (option or "settle=60").partition("=")
    try:
        settle = float(value)
    except ValueError:
        settle = math.nan
    if name != "settle" or not 0 < settle < math.inf:
        raise ConfigurationError(f"A folder's only option is ?settle=SECONDS, above 0, not {option!r}.")
    return FolderAddress(parse_folder_url(url), settle)


def make_folder(path: Path) -> None:
    """Not its parents: where those are missing, the address is wrong or a share is not mounted."""
    if not path.is_dir():
        try:
            path.mkdir(exist_ok=True)
        except (FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError) as error:
            raise ConfigurationError(
                f"{str(path)!r} is not a folder and cannot be made one ({error.strerror}). "
                "Create or mount it, or correct the address."
            ) from None
        sync_folder(path.parent)
