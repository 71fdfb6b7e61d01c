"""gmon.out is standard, and is written whole or not at all."""

import os
import stat
import subprocess

import pytest

OLDER = b"an older profile"
NULL_DEVICE, FULL_DEVICE = os.makedev(1, 3), os.makedev(1, 7)


@pytest.fixture
def control(lab):
    lab.build("calls/control.c")
    return lab


@pytest.fixture
def user_control(user_lab):
    user_lab.build("calls/control.c")
    return user_lab


def assert_write_failed(result, cause):
    complaint = result.stderr.splitlines()[0]
    assert complaint.startswith("libgmon2: cannot write ")
    assert f"gmon.out: {cause}" in complaint


def make_device(path, device):
    """A node of the test's own, so that no fault can replace one of the machine's."""
    try:
        os.mknod(path, stat.S_IFCHR | 0o666, device)
        path.open("wb").close()
    except PermissionError:
        pytest.skip("device nodes cannot be made here")


def test_records_are_what_every_gprof_reads(control):
    assert control.play("started_by_moncontrol").stderr == ""
    histograms = sorted(control.gmon().histograms)
    assert histograms
    for histogram in histograms:
        assert (histogram.rate, histogram.unit) == (1000, "seconds")
        assert histogram.low % 2 == 0
        assert histogram.high - histogram.low == 2 * len(histogram.bins)
    for one, following in zip(histograms, histograms[1:]):
        assert one[:2] == following[:2] or one.high <= following.low
    assert "Each sample counts as 0.001 seconds." in control.gprof().text


def test_run_without_samples_or_calls_is_still_readable(control):
    control.play("plain", env={"GMON2_START": "off"})
    assert control.gmon().histograms and control.gmon().calls == 0
    assert "nan" not in control.gprof(options=["-p", "-q"]).text


def test_files_of_two_runs_add_up(control):
    for name, scenario in ("first", "started_by_moncontrol"), ("second", "plain"):
        control.play(scenario)
        (control.dir / "gmon.out").rename(control.dir / name)
    assert control.gprof("prog", "first", "second").calls["shown"] == 200


def test_older_file_is_replaced_in_one_step(control):
    path = control.dir / "gmon.out"
    path.write_bytes(OLDER * 10000)
    with path.open("rb") as reader:
        control.play("plain")
        assert reader.read() == OLDER * 10000
    assert control.gprof().calls["shown"] == 100
    assert sorted(os.listdir(control.dir)) == ["gmon.out", "prog"]


def test_new_file_follows_the_umask(control):
    control.play("plain", umask=0o027)
    assert stat.S_IMODE((control.dir / "gmon.out").stat().st_mode) == 0o640


def test_symbolic_link_is_not_followed(control):
    (control.dir / "precious").write_bytes(OLDER)
    (control.dir / "gmon.out").symlink_to("precious")
    assert_write_failed(control.play("exits_with_42", status=42), "")
    assert (control.dir / "precious").read_bytes() == OLDER
    assert (control.dir / "gmon.out").is_symlink()


def test_fifo_is_written_in_place(control):
    fifo = control.dir / "gmon.out"
    os.mkfifo(fifo)
    # While this end is open, the reader is there before the program and outlasts it.
    keeper = os.open(fifo, os.O_RDWR)
    with fifo.open("rb") as source, (control.dir / "received").open("wb") as sink:
        with subprocess.Popen(["cat"], stdin=source, stdout=sink):
            try:
                assert control.play("plain").stderr == ""
            finally:
                os.close(keeper)
    assert fifo.is_fifo()
    assert control.gprof("prog", "received").calls["shown"] == 100


def test_device_is_written_in_place(control):
    make_device(control.dir / "gmon.out", NULL_DEVICE)
    assert control.play("plain").stderr == ""
    assert (control.dir / "gmon.out").is_char_device()


def test_full_device_is_reported(control):
    make_device(control.dir / "gmon.out", FULL_DEVICE)
    assert_write_failed(control.play("exits_with_42", status=42), "No space left on device")
    assert (control.dir / "gmon.out").is_char_device()


def test_file_in_an_unwritable_directory_is_written_in_place(user_control):
    path = user_control.dir / "gmon.out"
    path.write_bytes(OLDER * 10000)
    path.chmod(0o666)
    user_control.dir.chmod(0o555)
    assert user_control.play("plain").stderr == ""
    assert user_control.gprof().calls["shown"] == 100


@pytest.mark.parametrize("older", [None, OLDER], ids=["no file", "read-only file"])
def test_missing_permission_is_reported(user_control, older):
    path = user_control.dir / "gmon.out"
    if older:
        path.write_bytes(older)
        path.chmod(0o444)
    user_control.dir.chmod(0o555)
    assert_write_failed(user_control.play("exits_with_42", status=42), "Permission denied")
    assert (path.read_bytes() if path.exists() else None) == older


def test_directory_in_the_way_is_reported(control):
    (control.dir / "gmon.out").mkdir()
    assert_write_failed(control.play("exits_with_42", status=42), "Is a directory")


def test_file_size_limit_leaves_the_older_file_and_the_exit_status(control):
    (control.dir / "gmon.out").write_bytes(OLDER)
    result = control.play("exits_with_42", wrapper=["prlimit", "--fsize=64"], status=42)
    assert_write_failed(result, "File too large")
    assert (control.dir / "gmon.out").read_bytes() == OLDER
    assert sorted(os.listdir(control.dir)) == ["gmon.out", "prog"]


def test_full_disk_leaves_the_older_file_and_the_exit_status(control):
    private_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    (control.dir / "disk").mkdir()
    mount = "mount -t tmpfs -o nr_blocks=1 none disk"
    if control.run(*private_mounts, mount, status=None).returncode != 0:
        pytest.skip("a private file system cannot be mounted here")
    script = f"{mount}; cd disk; echo older >gmon.out; ../$0 $1; echo $?; ls -A; cat gmon.out"
    result = control.play("exits_with_42", wrapper=[*private_mounts, script])
    assert_write_failed(result, "No space left on device")
    assert result.stdout.split() == ["42", "gmon.out", "older"]
