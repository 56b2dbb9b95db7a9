"""Tiny random classifiers of many families, each with its own library's plain way to predict.

A builder saves a model in a folder, and returns the name to give Blindspotter, and a function
from one item to the library's probability for each class, by name. It uses nothing of ours.
"""

import io
import json
from functools import partial

import joblib
import numpy as np
import timm
import torch
import torchvision
import transformers as tr
from PIL import ExifTags, Image, ImageCms, ImageOps
from safetensors.torch import save_file
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import nn

from tests.discovery.perception.models import encoded, saved

# Not in the order of the alphabet, nor of any other sort.
NAMES = ["mid", "top", "Low"]
WORDS = ["good", "bad", "film", "plot", "dull", "fine", "long", "cast"]
POSITIONS = 40


def _texts():
    rng = np.random.default_rng(0)
    lengths = (1, 3, 3, 3, 6, 9, 9, 30, 600)
    plain = [" ".join(rng.choice(WORDS, length)) for length in lengths]
    return [*plain, "good <url> plot", "bad </s> cast", "fine <pad> film", "dull unheard film"]


def _pictures():
    rng = np.random.default_rng(0)

    def noise(width, height, mode="RGB"):
        blotches = Image.fromarray(rng.integers(256, size=(3, 4, 4), dtype=np.uint8))
        coarse = np.stack([it.resize((width, height)) for it in blotches.split()], axis=-1)
        grainy = (coarse + rng.integers(-40, 40, coarse.shape)).clip(0, 255)
        return Image.fromarray(grainy.astype(np.uint8)).convert(mode)

    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    profile = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    return [
        encoded(noise(64, 48)),
        encoded(noise(40, 70), "JPEG", exif=turned),
        # Large enough that a JPEG decoder could save work by decoding it smaller.
        encoded(noise(640, 640), "JPEG"),
        encoded(noise(50, 50), icc_profile=profile),
        encoded(noise(60, 44, "RGBA")),
        encoded(noise(48, 48, "L")),
        encoded(noise(44, 52, "CMYK"), "JPEG"),
        encoded(noise(52, 44, "P"), "GIF"),
        encoded(noise(480, 8)),
    ]


TEXTS, PICTURES = _texts(), _pictures()


def opened(image, mode="RGB"):
    return ImageOps.exif_transpose(Image.open(io.BytesIO(image))).convert(mode)


def enlivened(network, logits):
    """Gives a random network weights and norm statistics under which a slip changes its output.

    `logits` runs it on a batch of the items.
    """
    norms = [it for it in network.modules() if isinstance(it, nn.BatchNorm2d)]
    network.eval()
    with torch.no_grad():
        for norm in norms:
            norm.momentum = None
            nn.init.uniform_(norm.train().weight, 0.3, 0.8)
            nn.init.uniform_(norm.bias, 0, 0.5)
        logits()
        network.eval()
        heads = [
            layer
            for name, layer in network.named_modules()
            if isinstance(layer, nn.Linear | nn.Conv2d)
            and len(layer.weight) <= len(NAMES)
            and "aux" not in name.lower()
        ]
        for head in heads:
            nn.init.normal_(head.weight)
        found = logits()
        spread = found.std(0).mean()
        for head in heads:
            head.weight /= spread
            if head.bias is not None:
                head.bias[:] = (head.bias - found.mean(0)) / spread
    return network


def word_tokenizer(**settings):
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *WORDS]
    core = Tokenizer(models.WordLevel({token: at for at, token in enumerate(tokens)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    return tr.PreTrainedTokenizerFast(
        tokenizer_object=core,
        extra_special_tokens=["<url>"],
        model_input_names=["input_ids", "attention_mask"],
        **special | settings,
    )


def tweet_tokenizer(folder):
    """BERTweet's has a file of merges that ends in `.codes`."""
    letters = sorted(set("".join(WORDS)))
    pieces = [*letters, *(f"{letter}@@" for letter in letters), "fi@@", "oo@@"]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces))
    (folder / "bpe.codes").write_text("f i 1\no o 1\n")
    return tr.BertweetTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes"))


def text_network(family, names=NAMES, **settings):
    small = {"vocab_size": 48, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    small |= {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "initializer_range": 0.4}
    config = tr.AutoConfig.for_model(family, id2label=dict(enumerate(names)), **small | settings)
    return tr.AutoModelForSequenceClassification.from_config(config)


def text_model(family, folder, *, cut=POSITIONS, tokenizer=None, dtype=torch.float32, **settings):
    """`cut` is the limit that this model states, in whatever way; None if it states none."""
    network = text_network(family, **settings)
    tokenizer = tokenizer(folder) if tokenizer else word_tokenizer()
    tokens = [tokenizer(text, return_tensors="pt") for text in TEXTS[:7]]
    enlivened(network, lambda: torch.cat([network(**it).logits for it in tokens]))
    network.to(dtype).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    pipeline = tr.pipeline("text-classification", str(folder), dtype=torch.float32, top_k=None)

    def predict(text):
        (scores,) = pipeline(text, truncation=bool(cut), max_length=cut)
        return {it["label"]: it["score"] for it in scores}

    return str(folder), predict


def big_bird(folder):
    """Its attention is sparse only until it meets a short text, so each text gets a fresh one."""
    sparse = {"block_size": 2, "num_random_blocks": 1, "max_position_embeddings": POSITIONS}
    model, _ = text_model("big_bird", folder, intermediate_size=16, num_hidden_layers=2, **sparse)

    def predict(text):
        pipeline = tr.pipeline("text-classification", model, top_k=None)
        (scores,) = pipeline(text, truncation=True, max_length=POSITIONS)
        return {it["label"]: it["score"] for it in scores}

    return model, predict


def image_model(kind, config, processor, folder, mode="RGB"):
    config, processor = config(id2label=dict(enumerate(NAMES))), processor()
    network = getattr(tr, kind)(config)
    inputs = processor(images=[opened(it, mode) for it in PICTURES], return_tensors="pt")
    enlivened(network, lambda: network(**inputs).logits).save_pretrained(folder)
    processor.save_pretrained(folder)
    loaded = getattr(tr, kind).from_pretrained(folder)
    reloaded = tr.AutoImageProcessor.from_pretrained(folder)

    def predict(image):
        return _named(loaded(**reloaded(images=opened(image, mode), return_tensors="pt")).logits)

    return str(folder), predict


def timm_model(architecture, folder, mode="RGB", **arguments):
    network = timm.create_model(architecture, num_classes=len(NAMES), **arguments)
    inputs = {"input_size": (len(mode), 64, 64), "mean": (0.4,) * len(mode)}
    inputs |= {"std": (0.3,) * len(mode), "crop_pct": 0.9}
    pixels = _batch(timm.data.create_transform(**inputs), mode)
    enlivened(network, lambda: network(pixels))
    timm.models.save_for_hf(
        network, folder, {"label_names": NAMES}, safe_serialization=True, data_config=inputs
    )
    loaded = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(loaded))
    return str(folder), lambda image: _named(loaded(transform(opened(image, mode))[None]))


def timm_model_with_buffers(folder):
    """Swin's checkpoints once held tables that timm now computes."""
    small = {"embed_dim": 8, "depths": (2,), "num_heads": (1,), "window_size": 4}
    model, predict = timm_model("swin_tiny_patch4_window7_224", folder, img_size=64, **small)
    network = timm.create_model(f"local-dir:{folder}", pretrained=True)
    tensors = network.state_dict() | dict(network.named_buffers())
    save_file({name: it.contiguous() for name, it in tensors.items()}, folder / "model.safetensors")
    return model, predict


def torchvision_model(architecture, folder, side=64, stated=None, head=None, **arguments):
    """With `head`, only that layer is replaced, as in fine-tuning."""
    classes = 1000 if head else len(NAMES)
    network = torchvision.models.get_model(architecture, num_classes=classes, **arguments)
    if head:
        setattr(network, head, nn.Linear(getattr(network, head).in_features, len(NAMES)))
    sizes = {"crop_size": side, "resize_size": side + 8}
    weights = torchvision.models.get_model_weights(architecture).IMAGENET1K_V1
    transform = weights.transforms(**sizes)
    pixels = _batch(transform)
    enlivened(network, lambda: network(pixels))
    config = {"architecture": architecture, "classes": NAMES, "preprocessing": sizes}
    model = saved(folder, network, **config, **({"model_args": stated} if stated else {}))
    return model, lambda image: _named(network(transform(opened(image))[None]))


def thumbnails(pictures):
    return np.array([np.ravel(picture.resize((4, 4))) / 255 for picture in pictures])


def sklearn_model(features, estimator, classes, folder, pictured=False):
    """Given in the way that docs/models.md shows."""
    prepare = opened if pictured else str
    items = [prepare(it) for it in (PICTURES if pictured else TEXTS)]
    pipeline = make_pipeline(features, estimator).fit(items, np.resize(classes, len(items)))
    joblib.dump(pipeline, file := folder / "model.joblib")
    script = f"import joblib\ndef load(): return joblib.load({json.dumps(str(file))}).predict_proba"
    (folder / "model.py").write_text(script)

    def predict(item):
        (row,) = pipeline.predict_proba([prepare(item)])
        return dict(zip(map(str, pipeline.classes_), row, strict=True))

    return f"{folder / 'model.py'}:load", predict


def _batch(transform, mode="RGB"):
    return torch.stack([transform(opened(it, mode)) for it in PICTURES])


def _named(logits):
    return dict(zip(NAMES, logits.softmax(1)[0].tolist(), strict=True))


def _encoder(family, **settings):
    usual = {"intermediate_size": 16, "max_position_embeddings": POSITIONS}
    return partial(text_model, family, **usual | settings)


def _words(**settings):
    return lambda folder: word_tokenizer(**settings)


# RoBERTa's kin keep two positions back.
OFFSET = POSITIONS - 2
BART = {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "decoder_layers": 1, "init_std": 0.4}
T5 = {"d_ff": 16, "d_kv": 8, "num_decoder_layers": 1, "decoder_start_token_id": 1}

TEXT_MODELS = {
    "bert": _encoder("bert"),
    "bert saved in bfloat16": _encoder("bert", dtype=torch.bfloat16),
    "bert with one output": _encoder("bert", names=["spam"]),
    "bert cut from the left, at its tokenizer's limit": _encoder(
        "bert", cut=8, tokenizer=_words(model_max_length=8, truncation_side="left")
    ),
    "distilbert": _encoder("distilbert", hidden_dim=16),
    "albert": _encoder("albert", embedding_size=8),
    "electra": _encoder("electra", embedding_size=8),
    "deberta-v2": _encoder("deberta-v2"),
    "modernbert": _encoder("modernbert", cls_token_id=0, sep_token_id=2),
    "roberta": _encoder("roberta", cut=OFFSET),
    "xlm-roberta whose tokenizer overstates": _encoder(
        "xlm-roberta", cut=OFFSET, tokenizer=_words(model_max_length=POSITIONS)
    ),
    "mpnet": _encoder("mpnet", cut=OFFSET),
    "bertweet": _encoder("roberta", cut=OFFSET, tokenizer=tweet_tokenizer),
    "fnet, which has no attention mask": _encoder("fnet"),
    "convbert, which convolves over padding": _encoder("convbert", embedding_size=16),
    "big bird": big_bird,
    "gpt2 padded on the left": partial(
        text_model, "gpt2", n_positions=POSITIONS, tokenizer=_words(padding_side="left")
    ),
    "gpt2 with no pad id": partial(text_model, "gpt2", n_positions=POSITIONS, pad_token_id=None),
    "gpt2 with no pad token": partial(
        text_model, "gpt2", pad_token_id=None, cut=1024, tokenizer=_words(pad_token=None)
    ),
    "llama": _encoder("llama"),
    "mpt": partial(text_model, "mpt", max_seq_len=POSITIONS),
    "bloom, with no limit": partial(text_model, "bloom", cut=None),
    "xlnet, with no limit": partial(text_model, "xlnet", cut=None, d_head=8, d_inner=16),
    "t5, with no limit": partial(text_model, "t5", cut=None, **T5),
    "bart": partial(text_model, "bart", max_position_embeddings=POSITIONS, **BART),
    "sklearn with the classes -1 and 1": partial(
        sklearn_model, CountVectorizer(), MultinomialNB(), [1, -1]
    ),
    "sklearn with names": partial(sklearn_model, TfidfVectorizer(), LogisticRegression(C=9), NAMES),
    "sklearn with numbers from 1": partial(
        sklearn_model, CountVectorizer(), RandomForestClassifier(9, random_state=0), [10, 1, 2]
    ),
}

LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
LAYERS |= {"num_attention_heads": 2, "patch_size": 8}
VIT = {**LAYERS, "image_size": 32, "initializer_range": 0.2}
SQUARE, SHORT = {"size": {"height": 32, "width": 32}}, {"size": {"shortest_edge": 32}}
CROP = {"crop_size": {"height": 32, "width": 32}}
WRAPPED = {"input_size": [3, 48, 48], "crop_pct": 0.8, "mean": [0.5] * 3, "std": [0.5] * 3}


def _image(kind, config, processor, **options):
    return partial(image_model, kind, config, processor, **options)


IMAGE_MODELS = {
    "vit": _image(
        "ViTForImageClassification",
        partial(tr.ViTConfig, **VIT),
        partial(tr.ViTImageProcessor, **SQUARE),
    ),
    "grey vit": _image(
        "ViTForImageClassification",
        partial(tr.ViTConfig, num_channels=1, **VIT),
        partial(tr.ViTImageProcessor, image_mean=[0.5], image_std=[0.5], **SQUARE),
        mode="L",
    ),
    "deit with a teacher": _image(
        "DeiTForImageClassificationWithTeacher",
        partial(tr.DeiTConfig, **VIT),
        partial(tr.DeiTImageProcessor, **SQUARE, **CROP),
    ),
    "resnet": _image(
        "ResNetForImageClassification",
        partial(tr.ResNetConfig, embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1]),
        partial(tr.ConvNextImageProcessor, **SHORT),
    ),
    "convnext": _image(
        "ConvNextForImageClassification",
        partial(tr.ConvNextConfig, num_stages=2, hidden_sizes=[8, 16], depths=[1, 1]),
        partial(tr.ConvNextImageProcessor, **SHORT),
    ),
    "swin": _image(
        "SwinForImageClassification",
        partial(
            tr.SwinConfig, image_size=32, embed_dim=8, depths=[1], num_heads=[2], window_size=4
        ),
        partial(tr.ViTImageProcessor, **SQUARE),
    ),
    "clip saved with its tokenizer": _image(
        "CLIPForImageClassification",
        partial(tr.CLIPConfig, vision_config=VIT),
        lambda: tr.CLIPProcessor(tr.CLIPImageProcessor(**SHORT, **CROP), tr.CLIPTokenizer()),
    ),
    "siglip2, which takes more than pixels": _image(
        "Siglip2ForImageClassification",
        partial(tr.Siglip2Config, vision_config={**LAYERS, "num_patches": 16}),
        partial(tr.Siglip2ImageProcessor, patch_size=8, max_num_patches=16),
    ),
    "timm inside transformers": _image(
        "TimmWrapperForImageClassification",
        partial(tr.TimmWrapperConfig, architecture="test_resnet", pretrained_cfg=WRAPPED),
        partial(tr.TimmWrapperImageProcessor, WRAPPED, "test_resnet"),
    ),
    "timm resnet": partial(timm_model, "test_resnet"),
    "timm grey resnet": partial(timm_model, "test_resnet", mode="L", in_chans=1),
    "timm efficientnet": partial(timm_model, "test_efficientnet"),
    "timm convnext": partial(timm_model, "test_convnext"),
    "timm vit": partial(timm_model, "test_vit", img_size=64, depth=2),
    "timm swin saved with its buffers": timm_model_with_buffers,
    "torchvision mnasnet": partial(torchvision_model, "mnasnet0_5"),
    "torchvision shufflenet": partial(torchvision_model, "shufflenet_v2_x0_5"),
    "torchvision mobilenet": partial(torchvision_model, "mobilenet_v3_small"),
    "torchvision squeezenet": partial(torchvision_model, "squeezenet1_1"),
    # As torchvision builds these two for their published weights.
    "torchvision inception": partial(
        torchvision_model, "inception_v3", side=107, head="fc", transform_input=True, init_weights=0
    ),
    "torchvision googlenet": partial(
        torchvision_model, "googlenet", transform_input=True, aux_logits=False, init_weights=False
    ),
    "torchvision googlenet trained afresh": partial(
        torchvision_model, "googlenet", stated={"transform_input": False}, init_weights=False
    ),
    "sklearn on pixels": partial(
        sklearn_model, FunctionTransformer(thumbnails), LogisticRegression(), NAMES, pictured=True
    ),
}
