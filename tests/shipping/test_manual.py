"""The installed man pages, and the other places that list the settings."""

import re

import pytest
from support.paths import COMMAND, PREFIX, PROGRAMS, ROOT, SHARED_LIBRARY

MAN = PREFIX / "share/man"
TABLE = ROOT / "lib/settings/settings.def"


def rendered(ws, page):
    """As one line of plain text."""
    result = ws.run("groff", "-man", "-t", "-ww", "-Tascii", "-P-cbou", "-rLL=2000n", page)
    assert result.stderr == ""
    return " ".join(result.stdout.split())


@pytest.fixture
def settings(ws):
    """The table as the compiler reads it: variable, default, what it accepts, meaning."""
    ws.run("gcc", PROGRAMS / "shipping/list_settings.c", "-o", "list")
    rows = [line.split("\t") for line in ws.run("./list").stdout.splitlines()]
    assert len(rows) >= 12
    return rows


def test_pages_render_without_warnings(ws):
    pages = [page for page in MAN.glob("man?/*") if not page.is_symlink()]
    assert {"gmon2.1", "moncontrol.3", "libgmon2.7"} <= {page.name for page in pages}
    ws.run("mandoc", "-Tlint", "-Wwarning", *pages)
    for page in pages:
        for name, section in re.findall(r"\b((?:lib)?gmon2\w*)\(([1-9])\)", rendered(ws, page).rpartition("SEE ALSO")[2]):
            assert (MAN / f"man{section}/{name}.{section}").exists(), page


def test_each_function_has_a_page_with_the_headers_prototype(ws):
    exported = re.findall(r" T (gmon2_\w+)", ws.run("nm", "-D", SHARED_LIBRARY).stdout)
    header = " ".join((PREFIX / "include/gmon2.h").read_text().split())
    overview = rendered(ws, MAN / "man7/libgmon2.7")
    assert "gmon2_dump" in exported
    for name in ["moncontrol", "monstartup", "_mcleanup", *exported]:
        prototype = re.search(rf"\w+ \*?{name}\([^;)]*\);", header)[0]
        assert prototype in rendered(ws, MAN / f"man3/{name}.3")
        assert f"{name}(3)" in overview


def test_the_overview_and_the_help_have_every_setting(ws, settings):
    page = rendered(ws, MAN / "man7/libgmon2.7")
    help_text = ws.run(COMMAND, "help", "settings").stdout
    assert max(map(len, help_text.splitlines())) < 80
    assert "gmon2 help settings" in ws.run(COMMAND, "--help").stdout
    for variable, default, accepted, meaning in settings:
        ending = f" The default is {default}." if default else ""
        entry = f"{variable} {meaning} Accepts {accepted}.{ending}"
        assert entry in page and entry in " ".join(help_text.split())


def test_the_docs_have_the_current_table(ws):
    page = ROOT / "docs/settings.md"
    renewed = ws.run(ROOT / "man/list_settings.py", TABLE, page).stdout
    assert page.read_text() == renewed, "renew it with the command at the end of the page"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_has_every_page():
    docs, reached, broken = set(ROOT.glob("docs/*.md")), set(), []
    for page in [*ROOT.glob("*.md"), *docs]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page.name == "README.md":
                reached.add(target)
    assert broken == []
    assert docs <= reached
