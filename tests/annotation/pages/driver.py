"""Acts as a participant in a real browser, by mouse or by touch, and counts the actions."""

import json

from playwright.sync_api import expect

from annotation.pages.practice import CHAIR, ITEMS
from discovery.scenes import Box

READY = "[data-question][data-ready=true], [data-question] [data-ready=true]"


class Visitor:
    """An action is one click, tap, drag, command key or typed field. Typing goes wherever the
    page has put the focus, so no click is hidden in it."""

    def __init__(self, page, touch=False):
        self.page, self.touch, self.actions = page, touch, 0

    # The path.

    def enter(self, url):
        """From the link to the first real question. Returns the task."""
        self.page.goto(url)
        self.press("I agree")
        self.press("Try the practice")
        task = self.pass_practice()
        self.press("Start")
        expect(self.page.locator(".pill")).to_have_count(0)
        return task

    def pass_practice(self):
        self.question()
        task = json.loads(self.page.locator("#setup").text_content())["task"]
        if task == "oracle":
            for _, _, label in ITEMS:
                self.choose(label or "None of these")
            return task
        if task == "should_know":
            self.reject("dog")
            for title, rating in [("cake", 19), ("chair", 2), ("table", 4), ("cake on table", 15)]:
                self.rate(title, rating)
            self.tick("cake")
        else:
            self.press("Use box A")
            self.type("cake")
            self.rate("cake", 19)
            self.draw(CHAIR)
            self.type("chair")
            self.rate("chair", 2)
        self.press("Submit")
        return task

    def question(self):
        """The key of the question on screen, once it is usable. None when there are no more."""
        self.page.locator(f"{READY}, #comment").wait_for()
        shown = self.page.locator("[data-question]")
        return shown.get_attribute("data-question") if shown.count() else None

    def finish(self, comment=""):
        """Returns the completion code."""
        self.page.get_by_label("Was anything unclear").fill(comment)
        self.press("Finish")
        return self.page.locator("#code").inner_text()

    # Whole answers.

    def choose(self, name):
        self.question()
        title = self.page.get_by_text(name.replace("_", " "), exact=True)
        self.click(self.page.locator(".choice").filter(has=title))

    def judge_all(self, rating=15):
        self.question()
        if not self.page.locator(".row").count():
            self.draw(Box(0.3, 0.3, 0.7, 0.7))
            self.type("wall")
        for scale in self.page.locator(".rating").all():
            self.click(scale.get_by_text(str(rating), exact=True))
        self.click(self.page.locator(".row").get_by_role("checkbox").first)
        self.submit()

    def describe(self, name, rating=3):
        self.question()
        if self.page.locator(".offer").count():
            self.press("Use box")
        else:
            self.draw(Box(0.3, 0.3, 0.7, 0.7))
        self.type(name)
        self.click(self.page.locator(".rating").get_by_text(str(rating), exact=True))
        self.submit()

    # Single actions.

    def click(self, target):
        self.actions += 1
        target.tap() if self.touch else target.click()

    def press(self, name):
        self.click(self.page.get_by_role("button", name=name).first)

    def key(self, key):
        self.actions += 1
        self.page.keyboard.press(key)

    def type(self, text):
        self.actions += 1
        self.page.keyboard.type(text)

    def row(self, title):
        return self.page.get_by_role("listitem", name=title, exact=True)

    def rate(self, title, rating):
        """`title` is the row's, as the page has it when the click comes."""
        self.click(self.row(title).locator(".rating").get_by_text(str(rating), exact=True))

    def reject(self, title):
        self.click(self.row(title).locator(".remove"))

    def tick(self, title):
        self.click(self.row(title).get_by_role("checkbox"))

    def submit(self):
        key = self.question()
        self.press("Submit")
        self.page.locator(f'[data-question="{key}"]').wait_for(state="detached")

    def frame(self):
        """Where the picture (or its heat map) is on the screen."""
        self.question()
        return self.page.locator(".frame:visible").last.bounding_box()

    def draw(self, box):
        self.drag((box.left, box.top), (box.right, box.bottom))

    def drag(self, start, end):
        """Between two spots, given as fractions of the frame."""
        self.actions += 1
        frame = self.frame()
        start, end = (
            {"x": frame["x"] + x * frame["width"], "y": frame["y"] + y * frame["height"]}
            for x, y in (start, end)
        )
        if self.touch:
            self.touches([start], [end])
            return
        self.page.mouse.move(**start)
        self.page.mouse.down()
        self.page.mouse.move(**end, steps=2)
        self.page.mouse.up()

    def touches(self, start, end):
        """Real touch input, with any number of fingers. Playwright itself can only tap."""
        devtools = self.page.context.new_cdp_session(self.page)
        for kind, points in [("touchStart", start), ("touchMove", end), ("touchEnd", [])]:
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        devtools.detach()
