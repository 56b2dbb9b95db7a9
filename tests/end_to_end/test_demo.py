import httpx

from tests.backend.helpers import table


def test_demo_finds_both_planted_concepts_with_no_download_and_serves(program):
    program.environment |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(program.folder / "no-models")}
    with (
        program.serving("demo", "--out", "results") as server,
        httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as visitor,
    ):
        report = visitor.get(server.link("The report")).text
        assert visitor.get(server.link("Be a participant")).status_code == 200
    assert "drawn" in server.output and "simulated" in server.output

    spots = table(program.folder / "results" / "blind_spots.csv")
    first = {spot["sign"]: spot for spot in reversed(spots)}
    assert (first["spurious"]["concept"], first["spurious"]["status"]) == ("plant", "confirmed")
    assert first["missed"]["concept"] == "stove"
    for page in (report, (program.folder / "results" / "report.html").read_text()):
        assert "plant" in page and "stove" in page and "simulated" in page
