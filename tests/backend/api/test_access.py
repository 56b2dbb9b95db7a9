import pytest
from django.test import Client

from backend.accounts.models import ApiToken
from backend.campaigns.models import Campaign
from tests.backend.helpers import fresh_results, launched


@pytest.fixture
def campaign(dataset):
    campaign = launched(dataset)
    fresh_results(campaign)
    return campaign


@pytest.fixture
def operations(campaign):
    """Every method and address in the schema, aimed at the campaign or its dataset."""
    token = campaign.crowd.questions.first().token
    ids = {"campaigns": campaign.pk, "datasets": campaign.dataset.pk}
    parts = {
        "name": "answers.csv",
        "token": token,
        "screened": campaign.screenings.create(dataset=campaign.dataset).pk,
        "comparison": campaign.comparisons.create(classifier=campaign.classifier).pk,
        "file": "comparison.json",
    }
    found = [
        (method, path.format(id=ids[path.split("/")[3]], **parts))
        for path, methods in Client().get("/api/v1/schema/").json()["paths"].items()
        for method in methods
    ]
    assert len(found) > 25
    return found


def statuses(client, operations):
    return {each: getattr(client, each[0])(each[1]).status_code for each in operations}


def test_stranger_and_signed_in_browser_need_a_token_everywhere(operations, client, api):
    assert set(statuses(client, operations).values()) == {401}
    client.force_login(api.user)
    assert set(statuses(client, operations).values()) == {401}


def test_another_researcher_finds_nothing(operations, colleague, campaign):
    named = [each for each in operations if each[1].count("/") > 4]

    assert set(statuses(colleague.client, named).values()) == {404}
    assert colleague.get("campaigns/")["count"] == colleague.get("datasets/")["count"] == 0
    colleague.post("campaigns/", {"dataset": campaign.dataset.pk}, 404)


def test_shared_campaign_can_be_read_but_not_changed_or_entered(operations, colleague, campaign):
    campaign.shared_with.add(colleague.user)
    named = [each for each in operations if each[1].count("/") > 4]

    for (method, path), status in statuses(colleague.client, named).items():
        absent = "/datasets/" in path or "heat-map" in path
        readable = method == "get" and "/screenings/" not in path and "/comparisons/" not in path
        assert status == (404 if absent else 200 if readable else 403), path
    assert colleague.get(f"campaigns/{campaign.pk}/")["entry_link"] is None
    assert [each["id"] for each in colleague.everything("campaigns/")] == [campaign.pk]
    assert Campaign.objects.get().crowd.state == "open"


@pytest.mark.parametrize("scheme", ["Token", "Bearer", "bearer"])
def test_token_works_under_either_scheme_until_it_is_revoked(api, client, scheme):
    headers = {"Authorization": f"{scheme} {api.token}"}

    assert client.get("/api/v1/campaigns/", headers=headers).status_code == 200
    ApiToken.objects.all().delete()
    refused = client.get("/api/v1/campaigns/", headers=headers)
    assert refused.status_code == 401 and "revoked" in refused.json()["detail"]
