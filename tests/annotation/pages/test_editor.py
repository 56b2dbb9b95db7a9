"""Boxes stay where they were put."""

from dataclasses import astuple, replace

import pytest
from playwright.sync_api import expect

from annotation.models import Task
from discovery.scenes import Box, SceneGraph, SceneObject
from tests.annotation.pages.material import content_for, crowd_with, stored_answers

BOXES = [Box(0.1, 0.15, 0.3, 0.5), Box(0.4, 0.15, 0.55, 0.4), Box(0.15, 0.65, 0.5, 0.9)]


def assert_boxes(person, boxes):
    assert list(map(astuple, person.drawn_boxes())) == [
        pytest.approx(astuple(box), abs=0.005) for box in boxes
    ]


def submitted_box(person, title):
    person.rate(title, 5)
    person.click("Submit")
    person.sees("Almost done")
    return stored_answers()[-1]["objects"][0]["box"]


def test_dragging_one_edge_at_four_times_zoom_leaves_the_other_three(at_work):
    graph = SceneGraph((SceneObject("wall", Box(0.05, 0.07, 0.5, 0.93)),))
    content = replace(content_for(Task.SHOULD_KNOW), graph=graph)
    person = at_work(crowd_with(Task.SHOULD_KNOW, [content]), Task.SHOULD_KNOW)
    person.click("Box 1")
    for zoom in ("2×", "4×"):
        person.click("Zoom in")
        person.sees(zoom)
    person.drag(person.spot(0.5, 0.5), person.spot(0.7, 0.6))
    box = submitted_box(person, "wall")
    assert box == {
        "left": 0.05,
        "top": 0.07,
        "right": pytest.approx(0.55, abs=0.002),
        "bottom": 0.93,
    }


def test_restored_boxes_fit_a_picture_that_comes_late_and_is_then_resized(at_work):
    person = at_work(crowd_with(Task.REALLY_KNOWS), Task.REALLY_KNOWS)
    for box in BOXES:
        person.draw(box)
    page, held = person.page, []
    page.route("**/picture/**", lambda route: held.append(route))
    page.reload(wait_until="domcontentloaded")
    person.sees("Loading the picture")
    page.wait_for_timeout(2000)
    for route in held:
        route.continue_()
    person.question()
    assert_boxes(person, BOXES)
    page.set_viewport_size({"width": 800, "height": 900})
    assert_boxes(person, BOXES)


def test_mouse_and_touch_on_a_scrolled_dense_screen_draw_the_same_box(at_work):
    crowd, boxes = crowd_with(Task.REALLY_KNOWS, concept_answers=2), []
    for touch, options in [(False, {}), (True, {"viewport": {"width": 390, "height": 400}})]:
        person = at_work(crowd, Task.REALLY_KNOWS, touch=touch, **options)
        if touch:
            assert person.page.evaluate("() => (scrollTo(0, 60), scrollY)") == 60
        person.draw(BOXES[0])
        person.type("fridge")
        boxes.append(submitted_box(person, "fridge"))
    assert boxes[0] == pytest.approx(boxes[1], abs=1 / 400)


def test_undo_and_redo_step_through_boxes(at_work):
    person = at_work(crowd_with(Task.REALLY_KNOWS), Task.REALLY_KNOWS)
    for box in BOXES[:2]:
        person.draw(box)
    person.click("Undo")
    expect(person.page.locator(".row")).to_have_count(1)
    assert_boxes(person, BOXES[:1])
    person.click("Redo")
    expect(person.page.locator(".row")).to_have_count(2)
    assert_boxes(person, BOXES[:2])


def test_unrated_concept_stops_the_submit_and_is_pointed_out(at_work):
    person = at_work(crowd_with(Task.SHOULD_KNOW), Task.SHOULD_KNOW)
    person.click("Submit")
    expect(person.row("stove").get_by_role("slider")).to_be_focused()
    expect(person.row("stove").get_by_role("slider")).to_have_attribute(
        "aria-valuetext", "Not rated"
    )
    assert stored_answers() == []


@pytest.mark.parametrize("task", Task.values)
def test_task_fits_a_laptops_screen_without_scrolling(at_work, task):
    page = at_work(crowd_with(task, classes=[f"class {at}" for at in range(9)]), task).page
    overflowing = """() => [...document.querySelectorAll("html, .list, .choices")]
        .filter((it) => it.scrollHeight > it.clientHeight || it.scrollWidth > it.clientWidth)
        .map((each) => each.className || each.tagName)"""
    assert page.evaluate(overflowing) == []
