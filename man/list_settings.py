#!/usr/bin/env python3
"""Usage: list_settings.py SETTINGS.DEF PAGE

Prints PAGE, a man page or a Markdown file, with the table of settings between its two marks.
"""

import ast
import re
import sys
from pathlib import Path
from typing import NamedTuple

STRING = r'((?:"(?:[^"\\]|\\.)*"\s*)+)'
ROW = re.compile(r"SETTING\(" + r",\s*".join([STRING, r"\w+", r"\w+", STRING, STRING, STRING]) + r"\)")
MARKED = re.compile(r"(.*?begin settings[^\n]*\n).*\n?^([^\n]*end settings.*)", re.DOTALL | re.MULTILINE)


class Setting(NamedTuple):
    variable: str
    default: str
    accepted: str
    meaning: str


def read_settings(table: str) -> list[Setting]:
    rows = ROW.findall(table)
    if len(rows) != len(re.findall(r"^SETTING\(", table, re.MULTILINE)):
        sys.exit("a row of the settings table has something other than string literals as its text")
    return [Setting(*(ast.literal_eval(f"({literal})") for literal in row)) for row in rows]


def as_man(settings: list[Setting]) -> list[str]:
    def escaped(text: str) -> str:
        return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")

    lines = []
    for setting in settings:
        lines += [".TP", f".B {setting.variable}", escaped(setting.meaning), ".br"]
        lines.append(escaped(f"Accepts {setting.accepted}."))
        if setting.default:
            lines += ["The default is", f".BR {escaped(setting.default)} ."]
    return lines


def as_markdown(settings: list[Setting]) -> list[str]:
    lines = ["| Variable | Meaning | Accepts | Default |", "|---|---|---|---|"]
    for setting in settings:
        default = f"`{setting.default}`" if setting.default else "none"
        lines.append(f"| `{setting.variable}` | {setting.meaning} | {setting.accepted} | {default} |")
    return lines


def main(table: Path, page: Path) -> None:
    marked = MARKED.fullmatch(page.read_text())
    if not marked:
        sys.exit(f"{page} lacks the lines 'begin settings' and 'end settings'")
    render = as_markdown if page.suffix == ".md" else as_man
    print(marked[1] + "\n".join([*render(read_settings(table.read_text())), marked[2]]), end="")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
