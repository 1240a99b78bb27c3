"""Using the labelling page as a person does: with the mouse and keys, and by looking."""

import time

from playwright.sync_api import expect

# Generous, for a busy machine. A test that passes never waits this long.
PATIENCE = 30
ROWS = ["labels", "model", "confidence", "states"]
# The colours down one column of a canvas, from the top.
COLUMN = """(canvas, x) => {
  const {data} = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
  return Array.from({length: canvas.height}, (_, y) => [...data.slice(4 * y, 4 * y + 4)]);
}"""

expect.set_options(timeout=1000 * PATIENCE)


class User:
    def __init__(self, page, address):
        self.page = page
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_policy_breach)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        self.until(lambda: self.stored("rows") or self.stored("status?.error"))

    def _note_policy_breach(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def stored(self, name):
        """A value in the page's store, such as the view."""
        return self.page.evaluate(f"import('./static/store.js').then(x => x.store.{name})")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Waited in vain: {self.faults}"
            self.page.wait_for_timeout(50)
        return result

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)
        expect(self.page.locator(selector)).to_be_visible()

    def point(self, seconds, row="signals"):
        """Where on the screen a moment is, in one of `ROWS` or among the signals."""
        view = self.stored("view")
        box = self.page.locator("#rows").bounding_box()
        x = box["x"] + box["width"] * (seconds - view["start"]) / (view["end"] - view["start"])
        place = [*ROWS, "signals"].index(row) + 0.5
        return x, box["y"] + place * box["height"] / len(ROWS)

    def click(self, seconds, row="signals"):
        self.page.mouse.click(*self.point(seconds, row))

    def drag(self, start, end, row="signals"):
        self.page.mouse.move(*self.point(start, row))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(end, row))
        self.page.mouse.up()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def enter(self, text):
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def label(self, start, end, name):
        self.drag(start, end)
        self.press("c")
        self.enter(name)

    def button(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def column(self, canvas, seconds):
        """The pixels of a canvas at one moment, as red, green, blue and opacity."""
        found = self.page.locator(canvas)
        x = self.point(seconds)[0] - found.bounding_box()["x"]
        return found.evaluate(COLUMN, round(x))

    def colour(self, seconds, row):
        """As #rrggbb, just inside the top of a band; None where the row is empty."""
        pixels = self.column("#rows", seconds)
        *colour, opacity = pixels[ROWS.index(row) * len(pixels) // len(ROWS) + 3]
        return "#" + bytes(colour).hex().upper() if opacity else None
