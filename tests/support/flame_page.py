"""A page of gmon2 flame, used and read as a person does: by pointer, by keys, and by its text."""

from .command import gmon2

KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}

# Scrolling and resizing are drawn in the next frame.
SETTLED = "return new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

WATCH_ERRORS = """
    const note = (text) => document.documentElement.dataset.errors += text + "\\n";
    document.documentElement.dataset.errors = "";
    addEventListener("error", (event) => note(event.message));
    addEventListener("securitypolicyviolation", (event) => note(event.blockedURI));
"""

ROWS = """
    const cell = (each) => each.matches(".name") ? each.title : each.innerText.trim();
    return [...document.querySelectorAll(arguments[0])].map((row) => [...row.children].map(cell));
"""

MIDDLE = """
    const [selector, text] = arguments;
    const found = [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
    if (!found.matches(".frame")) found.scrollIntoView({ block: "nearest" });
    const box = found.getBoundingClientRect();
    return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
"""


def seconds(cell):
    """Of a cell such as "0.300 s 30.0%"."""
    return float(cell.split()[0]) if cell else 0


def count(cell):
    return None if cell == "?" else int(cell.replace(",", "") or 0)


class Page:
    def __init__(self, browser, lab, *arguments, address=""):
        self.browser, self.file = browser, lab.dir / "page.html"
        gmon2(lab, "flame", "-o", self.file, *arguments)
        self.open(address)

    def open(self, address):
        """Loads it afresh, as a link does."""
        self.browser.open("about:blank")
        self.browser.open(self.file.as_uri() + address)
        self.browser.run(WATCH_ERRORS)
        self.settle()

    def reload(self):
        self.browser.command("reload")
        self.browser.run(WATCH_ERRORS)
        self.settle()

    def settle(self):
        self.browser.run(SETTLED)
        assert self.browser.run("return document.documentElement.dataset.errors") == ""

    def travel(self, steps):
        """Back, for -1."""
        script = "return new Promise((done) => { addEventListener('popstate', () => done()); history.go(arguments[0]); })"
        self.browser.run(script, steps)
        self.settle()

    @property
    def address(self):
        # A search is written to it a moment after each letter.
        return self.browser.run("return new Promise((done) => setTimeout(() => done(location.hash), 150))")

    def point_at(self, selector, text="", clicks=0):
        x, y = self.browser.run(MIDDLE, selector, text)
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.browser.act("pointer", [{"type": "pointerMove", "x": x, "y": y, "duration": 0}, *click * clicks])
        self.settle()

    def click(self, selector, text=""):
        self.point_at(selector, text, clicks=1)

    def press(self, *keys):
        """Each is the name of a key, or text to type."""
        typed = "".join(KEYS.get(key, key) for key in keys)
        self.browser.act("key", [{"type": kind, "value": key} for key in typed for kind in ("keyDown", "keyUp")])
        self.settle()

    def enter(self, control, value):
        """Pastes into a box, or picks from a list, which opens where no pointer of ours reaches."""
        script = """const control = document.getElementById(arguments[0]);
                    control.value = arguments[1];
                    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));"""
        self.browser.run(script, control, value)
        self.settle()

    def texts(self, selector):
        """Of the elements that are shown."""
        script = """return [...document.querySelectorAll(arguments[0])]
                    .filter((each) => (each.closest("select") ?? each).checkVisibility())
                    .map((each) => each.textContent)"""
        return self.browser.run(script, selector)

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def is_in_view(self, selector):
        script = """const box = document.querySelector(arguments[0]).getBoundingClientRect();
                    return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && scrollY === 0"""
        return self.browser.run(script, selector)

    def frames(self, graph="#graph"):
        """Row by row, each frame's name and percentage of the width."""
        script = """const width = document.querySelector(arguments[0] + " canvas").offsetWidth;
                    return [...document.querySelectorAll(arguments[0] + " .frame")].map(
                      (frame) => [frame.offsetTop, frame.textContent, Math.round(100 * frame.offsetWidth / width)])"""
        rows = {}
        for top, name, share in self.browser.run(script, graph):
            rows.setdefault(top, []).append(f"{name} {share}")
        return [", ".join(row) for row in rows.values()]

    def rows(self, selector):
        return self.browser.run(ROWS, f"{selector} .row")

    def table(self):
        """The cells of all its rows by full name. Only the rows in view exist, so it scrolls."""
        table = {}
        further = """const table = document.getElementById("table"), before = table.scrollTop;
                     table.scrollTop = arguments[0] ? before + table.clientHeight - 48 : 0;
                     return table.scrollTop > before"""
        self.browser.run(further, False)
        while True:
            self.settle()
            table.update((name, cells) for *cells, name in self.rows("#rows"))
            if not self.browser.run(further, True):
                return table

    def functions(self):
        """Self time, total time and calls."""
        return {
            name: (seconds(cells[0]), seconds(cells[1]), count(cells[2]) if cells[2:] else 0)
            for name, cells in self.table().items()
        }

    def neighbours(self, side):
        return {name: (seconds(time), count(calls)) for time, calls, name in self.rows(f"#{side}")}

    def everything(self):
        """All that a view consists of."""
        state = "return [...document.querySelectorAll('select, input')].map((each) => each.value)"
        shown = ".frame, #totals, #matched, #caption, #chosen, #rows .row, #listing .row, [aria-pressed=true], [aria-sort]"
        return self.texts(shown), self.browser.run(state)
