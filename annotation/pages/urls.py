"""The participant's URLs. The page and `payloads` build the lower ones from `home`."""

from django.urls import include, path

from annotation.pages.views import door, messages, pictures, steps

app_name = "participant"

_own = [
    path("", steps.home, name="home"),
    path("next/", messages.next_questions),
    path("answer/", messages.answer),
    path("undo/", messages.undo),
    path("problem/", messages.problem),
    path("draft/", messages.draft),
    path("practice/", messages.practise),
    path("pictures/<slug:key>/", pictures.picture),
    path("heat-maps/<slug:key>/", pictures.heat_map),
    path("examples/<int:number>/", pictures.example),
]

urlpatterns = [
    path("<slug:token>/", door.enter, name="enter"),
    path("as/<slug:pseudonym>/", include(_own)),
]
