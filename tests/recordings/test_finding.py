import pytest

from dronewatch.errors import DronewatchError
from dronewatch.recordings import find_recordings


def test_one_path_for_each_recording(tmp_path, write_sigmf):
    write_sigmf(stem="pair")
    write_sigmf(stem="described", dataset="samples.dat")
    wanted = ["a/b/deep.CS16", "a/iq.wav", "bad.sigmf-meta", "old.sigmf.gz", "usrp_samples.dat"]
    others = ["README", "a/._iq.wav", ".trash/x.cf32", "frame.npy", "x.hdr", "bad.sigmf-data"]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("content")
    wanted += ["described.sigmf-meta", "pair.sigmf-meta"]
    assert find_recordings(tmp_path) == sorted(tmp_path / name for name in wanted)


def test_links_are_followed_but_not_in_circles(tmp_path):
    for name in ("set", "disk"):
        (tmp_path / name).mkdir()
    (tmp_path / "disk/air.cu8").touch()
    (tmp_path / "set/linked").symlink_to(tmp_path / "disk")
    (tmp_path / "disk/back").symlink_to(tmp_path / "set")
    assert find_recordings(tmp_path / "set") == [tmp_path / "set/linked/air.cu8"]


def test_a_missing_folder(tmp_path):
    with pytest.raises(DronewatchError, match="absent: cannot read it"):
        find_recordings(tmp_path / "absent")


def test_what_is_passed_over_is_named(tmp_path, write_sigmf, caplog):
    write_sigmf()
    for name in "a.iq", "a.xml", "b.cf32", "b.cf32.hdr", ".hidden":
        (tmp_path / name).touch()
    assert len(find_recordings(tmp_path)) == 3
    assert not caplog.messages
    for name in *(f"{number}.png" for number in range(30)), "c.s16", "d.cs16.zst":
        (tmp_path / name).touch()
    (tmp_path / "moved.cf32").symlink_to(tmp_path / "absent")
    assert len(find_recordings(tmp_path)) == 3
    (message,) = caplog.messages
    assert all(word in message for word in ("over 33 of", "c.s16", "d.cs16.zst", "moved.cf32"))
