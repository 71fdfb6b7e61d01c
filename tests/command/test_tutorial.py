"""The tutorial's commands, run as it gives them."""

import os
import re
import shutil

from support.paths import PREFIX, ROOT


def test_a_reader_finds_and_fixes_the_slowdown(lab):
    shutil.copy(ROOT / "examples/readings.c", lab.dir)
    path = {"PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}", "COLUMNS": "200"}
    steps = re.findall(r"^    \$ (.*)\n((?:    [^$].*\n)*)", (ROOT / "docs/tutorial.md").read_text(), re.M)
    outputs = []
    for command, promised in steps:
        outputs.append(lab.run("bash", "-ec", command, env=path).stdout)
        if promised:
            assert promised.split("\n")[0].split() in [line.split() for line in outputs[-1].splitlines()]

    _, flat, tree, per_call, source, _, changes = filter(None, outputs)
    assert re.search(r"function\n.* libc\.so", flat)
    assert re.search(r" [89]\d\.\d +100001 +readings +next_reading\n.*sscanf", tree.replace("100.0", "99.9"))
    assert re.search(r"\d[um]s +next_reading", per_call)
    assert re.search(r" (100|[89]\d)\.\d +14 +sscanf\(", source)
    whole, first = (line.split() for line in changes.splitlines()[1:3])
    assert float(whole[1]) < float(whole[0]) / 4
    assert first[3:6] == ["100001", "100001", "same"] and first[-1] == "next_reading"
