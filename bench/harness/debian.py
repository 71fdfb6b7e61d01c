"""Fetches upstream sources from the machine's Debian mirror, leaving its apt settings alone."""

import tempfile
from pathlib import Path

from .build import cached
from .process import Failure, output_of

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _source_entries() -> str:
    """A deb-src line for each Debian archive that binary packages come from."""
    line = f"deb-src [signed-by={KEYRING}] $(REPO_URI) $(RELEASE) main"
    wanted = ["Identifier: Packages", "Label: Debian", "Component: main"]
    entries = output_of("apt-get", "indextargets", "--format", line, *wanted).splitlines()
    if not entries:
        raise Failure("the real programs come from Debian, and apt lists no Debian archive here")
    return "".join(f"{entry}\n" for entry in dict.fromkeys(entries))


def _unpack(package: str, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        (state / "lists" / "partial").mkdir(parents=True)
        (state / "sources").mkdir()
        (state / "sources" / "debian.list").write_text(_source_entries())
        (state / "settings").write_text(
            "#clear APT::Update;\n"  # The machine's hooks are about its own lists.
            'Dir::Etc::SourceList "/dev/null";\n'
            f'Dir::Etc::SourceParts "{state}/sources";\n'
            f'Dir::State::Lists "{state}/lists";\n'
            f'Dir::Cache "{state}";\n'
        )
        apt = ["apt-get", f"--config-file={state}/settings"]
        output_of(*apt, "update", "--error-on=any")
        output_of(*apt, "source", "--download-only", "--only-source", package, cwd=state)
        (tarball,) = state.glob(f"{package}_*.orig.tar.?z")
        output_of("tar", "-xf", tarball, "--strip-components=1", "--no-same-owner", cwd=destination)


def source_tree(package: str) -> Path:
    return cached(f"source-{package}", [], lambda folder: _unpack(package, folder))
