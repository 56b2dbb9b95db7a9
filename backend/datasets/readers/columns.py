"""The names that people give to each column, most telling first."""

import re
import unicodedata

ID = (
    *("id", "itemid", "imageid", "imgid", "textid", "docid", "sampleid", "exampleid", "uid"),
    *("filename", "file", "fname", "filepath", "path", "imagepath", "imgpath", "imagefile"),
    *("imagename", "image", "img", "photo", "item", "name", "idx", "index"),
)
TEXT = ("text", "sentence", "review", "content", "body", "document", "message", "tweet", "comment")
PREDICTION = (
    *("prediction", "pred", "predicted", "predictions", "preds", "predictedlabel", "predlabel"),
    *("predictedclass", "predclass", "ypred", "yhat", "top1"),
)
CONFIDENCE = (
    *("confidence", "conf", "score", "probability", "prob", "proba", "confidencescore"),
    *("predictionscore", "predscore", "predprob", "predictedprobability", "maxprob", "p"),
)
TRUE_LABEL = (
    *("truelabel", "trueclass", "truth", "groundtruth", "gt", "gold", "goldlabel", "ytrue"),
    "actual",
)
# These could hold either the truth or a prediction.
ANY_LABEL = ("label", "labels", "class", "classname", "category", "target")
LABEL = (*TRUE_LABEL, *ANY_LABEL)

TASK = ("task", "taskid", "question", "questionid", *ID)
WORKER = (
    *("worker", "workerid", "participant", "participantid", "annotator", "annotatorid"),
    *("rater", "raterid", "performer", "user", "userid"),
)
ANSWER = ("label", "answer", "response", "class", "category", "vote")

CLASS_NAME = ("name", "classname", "labelname", "class", "label", "category", "classes")
CLASS_NUMBER = (
    "id",
    "index",
    "idx",
    "number",
    "classid",
    "labelid",
    "classindex",
    "class",
    "label",
)
DESCRIPTION = ("description", "desc", "definition")


def plain(name: str) -> str:
    """`True Label`, `true_label` and `True.Label` are one name; so is `Score (%)` with `score`."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", name).removesuffix("percent")


def is_percent(name: str) -> bool:
    return "%" in name or name.casefold().rstrip(")]").endswith("percent")
