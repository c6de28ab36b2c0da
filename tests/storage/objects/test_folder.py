import errno
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from postroom import ConfigurationError, PostroomError, open_store
from postroom.storage.objects import folder
from tests.support.apps.tally import Tally, note, notes
from tests.support.waiting import eventually


class Disk:
    """What a power loss must leave: the contents of files and the entries of folders, as last synced."""

    def __init__(self, root):
        self.root = root
        self.synced = {}

    def sync(self, descriptor):
        inode = os.fstat(descriptor).st_ino
        path = next((p for p in [self.root, *self.root.rglob("*")] if p.stat().st_ino == inode), None)
        if path and path.is_dir():
            self.synced[inode] = {child.name: child.stat().st_ino for child in path.iterdir()}
        elif path:
            self.synced[inode] = path.read_bytes()

    def recover(self, target, inode=None):
        content = self.synced.get(inode or self.root.stat().st_ino)
        if isinstance(content, dict):
            target.mkdir()
            for name, child in content.items():
                self.recover(target / name, child)
        elif content:
            target.write_bytes(content)


@pytest.mark.parametrize("earlier", [0, 3, 1200])
async def test_a_saved_commit_and_all_before_it_survive_a_power_loss(tmp_path, monkeypatch, earlier):
    disk = Disk(tmp_path / "disk")
    disk.root.mkdir()
    url = (disk.root / "new/store").as_uri()
    monkeypatch.setattr("postroom.storage.objects.folder.sync_file", disk.sync)
    await notes("a", url)
    with monkeypatch.context() as killed:  # a writer that died before it synced any folder
        killed.setattr("postroom.storage.objects.folder.sync_folder", lambda path: None)
        async with open_store(url) as store:
            await note(store, "a", *["earlier"] * earlier)
    async with open_store(url) as store:
        await note(store, "a", "saved")
    disk.recover(tmp_path / "after")
    async with open_store((tmp_path / "after/new/store").as_uri()) as store:
        assert [c.event.text for c in await store.history(Tally, "a")] == ["earlier"] * earlier + ["saved"]
    assert (tmp_path / "after/new/store/manifest/0000000/002.jsonl").exists()


async def test_a_full_disk_saves_nothing_and_leaves_nothing(folder_url, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with open_store(folder_url) as store:
        await note(store, "a", "kept")
        with monkeypatch.context() as patch, pytest.raises(PostroomError, match="No space left"):
            patch.setattr("postroom.storage.objects.folder.sync_file", full)
            await note(store, "a", "lost")
    assert await notes("a", folder_url) == ["kept"]
    assert list((tmp_path / "store/tmp").iterdir()) == []


async def test_only_old_drafts_are_swept(folder_url, tmp_path):
    drafts = tmp_path / "store/tmp"
    drafts.mkdir(parents=True)
    for name in ("old.draft", "new.draft", "mine.txt"):
        (drafts / name).touch()
        if name != "new.draft":
            os.utime(drafts / name, (0, 0))
    await notes("a", folder_url)
    assert sorted(path.name for path in drafts.iterdir()) == ["mine.txt", "new.draft"]


@pytest.fixture
async def commits(folder_url, tmp_path):
    async with open_store(folder_url) as store:
        for text in "abc":
            await note(store, "a", text)
    return sorted(tmp_path.glob("store/streams/*/*/*"))


async def test_a_missing_commit_is_an_error(folder_url, commits):
    commits[1].unlink()
    with pytest.raises(PostroomError, match="should go on with version 2"):
        await notes("a", folder_url)


@pytest.mark.parametrize("kept", [0, 50, -1, -5])
async def test_a_commit_cut_short_is_an_error(folder_url, commits, kept):
    commits[2].write_bytes(commits[2].read_bytes()[:kept])
    with pytest.raises(PostroomError, match="'Tally/a' is cut short"):
        await notes("a", folder_url)


async def test_stray_files_are_ignored(folder_url, commits):
    for stray in (commits[0].with_name("001.jsonl~"), commits[0].parents[1] / "Thumbs.db"):
        stray.write_text("?")
    assert await notes("a", folder_url) == ["a", "b", "c"]


async def test_a_snapshot_spares_old_commits_and_is_only_a_cache(folder_url, tmp_path):
    expected = list(map(str, range(60)))
    async with open_store(folder_url) as store:
        for at in range(0, 60, 3):
            await note(store, "a", *expected[at : at + 3])
    [snapshot] = tmp_path.glob("store/snapshots/*")
    shutil.copytree(tmp_path / "store", tmp_path / "copy")
    next(tmp_path.glob("copy/streams/*/*/001.jsonl")).write_text("never read")
    assert await notes("a", (tmp_path / "copy").as_uri()) == expected
    for late in sorted(tmp_path.glob("store/streams/*/*/*"))[2:]:  # as a restored backup has it
        late.unlink()
    assert await notes("a", folder_url) == expected[:6]
    snapshot.write_text("{")
    assert await notes("a", folder_url) == expected[:6]


@pytest.mark.parametrize("url", ["file:my data", "file://./my%20data/", "FILE://localhost{}/my data"])
async def test_spellings_of_a_folder(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await notes("a", url.format(tmp_path))
    assert Path("my data/manifest").is_dir()


async def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ConfigurationError, match="must be a folder"):
        await notes("a", (tmp_path / "file").as_uri())


async def test_snapshots_come_back_after_their_folder_is_deleted_under_an_open_store(folder_url, tmp_path):
    snapshots = tmp_path / "store/snapshots"
    async with open_store(folder_url) as store:
        await note(store, "a", *"x" * 10)
        await eventually(lambda: list(snapshots.glob("*")))
        shutil.rmtree(snapshots)
        await note(store, "a", *"x" * 10)
    assert list(snapshots.glob("*"))


async def test_macos_uses_fsync_only_where_a_full_sync_is_unsupported(folder_url, monkeypatch):
    fcntl, fsync = Mock(), Mock(wraps=os.fsync)
    monkeypatch.setattr(folder, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(os, "fsync", fsync)
    async with open_store(folder_url) as store:
        fcntl.fcntl.side_effect = OSError(errno.EIO, "Input/output error")
        with pytest.raises(PostroomError, match="Input/output error"):
            await note(store, "a", "lost")
        assert not fsync.called
        fcntl.fcntl.side_effect = OSError(errno.ENOTSUP, "Operation not supported")
        await note(store, "a", "saved")
        assert fsync.called
        assert (await store.load(Tally, "a")).notes == ["saved"]
