from playwright.sync_api import expect

from benchmarks.deployment.program import Program
from tests.annotation.pages.driver import Person

from .tls import tls_proxy


def test_signing_in_and_answering_work_behind_a_tls_proxy_with_one_setting(
    browser, sample, tmp_path
):
    given = [f"--{each}={getattr(sample, each)}" for each in ("predictions", "embeddings")]
    with tls_proxy(tmp_path) as proxy, browser.new_context(ignore_https_errors=True) as context:
        program = Program(
            tmp_path,
            BLINDSPOTTER_PUBLIC_URL=proxy.url,
            BLINDSPOTTER_IMAGE_OPINION="none",
            SSL_CERT_FILE=str(proxy.certificate),
        )
        with program.serving("audit", sample.photos, *given) as server:
            proxy.upstream = server.port
            context.set_default_timeout(90_000)
            admin, participant = context.new_page(), Person(context.new_page())
            assert "strict-transport-security" in admin.goto(server.link("You")).headers
            admin.get_by_role("link", name="Recruit", exact=True).click()
            link = admin.get_by_label("Entry link").input_value()
            assert link == server.link("Participants")

            participant.enter(link)
            participant.question()
            with participant.page.expect_response("**/answer/"):
                participant.click("kitchen")

            admin.get_by_role("button", name="Draft the studies").click()
            expect(admin.get_by_role("status")).to_have_text(["The terms are saved."])
        assert all(cookie["secure"] for cookie in context.cookies())
    assert program.rows("SELECT body FROM annotation_answer") == [('{"label": "kitchen"}',)]
