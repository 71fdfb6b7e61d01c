"""The Debian packages, built with hardening and LTO, and unpacked but never installed."""

import os
import shutil

import pytest
from support.shipping import assert_command_works, assert_runtime_works

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-buildpackage"), reason="needs Debian's tools")


@pytest.fixture(scope="session")
def packages(once, source):
    def build_deb(ws):
        options = {"DEB_BUILD_OPTIONS": "optimize=+lto noautodbgsym", "DEBEMAIL": "packager@example.org"}
        ws.run(source / "scripts/build-deb", ".", env=options, timeout=900)

    return {path.name.partition("_")[0]: path for path in once(build_deb).glob("*.deb")}


def unpack(ws, *packages):
    for package in packages:
        ws.run("dpkg-deb", "--extract", package, "root")
    (library,) = ws.dir.glob("root/usr/lib/*/libgmon2.so.0")
    return library.parent, ws.dir / "root/usr/include"


def dependencies(ws, package):
    listed = ws.run("dpkg-deb", "--field", package, "Depends").stdout
    return {item.split()[0] for item in listed.split(",")}


def test_runtime_needs_libc_alone(ws, packages):
    assert dependencies(ws, packages["libgmon2-0"]) == {"libc6"}
    assert dependencies(ws, packages["libgmon2-dev"]) == {"libgmon2-0"}
    assert_runtime_works(ws, *unpack(ws, packages["libgmon2-0"], packages["libgmon2-dev"]))


def test_command(ws, packages):
    assert "libgmon2-0" in dependencies(ws, packages["gmon2"])
    assert_command_works(ws, "root/usr/bin/gmon2", *unpack(ws, *packages.values()))


def test_manual_and_completion_are_packaged(ws, packages):
    unpack(ws, *packages.values())
    share = ws.dir / "root/usr/share"
    for page in "man1/gmon2.1", "man3/monstartup.3", "man7/libgmon2.7":
        assert os.path.getsize(share / f"man/{page}.gz") > 500
    assert "complete " in (share / "bash-completion/completions/gmon2").read_text()


def test_the_builder_is_the_maintainer(ws, packages):
    field = ws.run("dpkg-deb", "--field", packages["gmon2"], "Maintainer").stdout
    assert field.endswith(" <packager@example.org>\n")
