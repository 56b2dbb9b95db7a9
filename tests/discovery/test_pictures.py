import io
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageCms

from discovery import pictures
from discovery.errors import InputError


def encoded(picture, format, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def photo_with_red_corner(orientation, format="JPEG"):
    """Stored as 400 by 200, with the red in the top left 100 by 40."""
    picture = Image.new("RGB", (400, 200), "white")
    picture.paste("red", (0, 0, 100, 40))
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(picture, format, exif=exif)


def red_box(picture):
    edges = picture.getchannel("G").point(lambda green: green < 128).getbbox()
    return np.divide(edges, picture.size * 2).tolist()


@pytest.fixture(scope="module")
def samples(shared_data):
    with zipfile.ZipFile(shared_data / "image-formats.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(tuple(pictures.SUFFIXES))]
        return {name: archive.read(name) for name in names}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_a_turned_photo_is_set_upright_exactly_once(format):
    data = photo_with_red_corner(6, format)
    picture = pictures.decode(data)
    assert picture.size == pictures.measure(data)[:2] == (200, 400)
    assert red_box(picture) == pytest.approx([0.8, 0, 1, 0.25], abs=0.01)
    assert pictures.decode(encoded(picture, format)).size == (200, 400)


def test_a_large_jpeg_is_decoded_no_smaller_than_asked():
    assert pictures.decode(photo_with_red_corner(6), at_least=90).size == (100, 200)


@pytest.mark.parametrize(
    ("picture", "format", "expected"),
    [
        (Image.new("RGBA", (2, 1), (0, 0, 0, 0)), "PNG", [255, 255]),
        (Image.new("LA", (2, 1), (0, 128)), "PNG", [127, 127]),
        (Image.fromarray(np.uint16([[16384, 49152]])), "PNG", [64, 191]),
        (Image.fromarray(np.uint16([[100, 4000]])), "TIFF", [0, 255]),
        (Image.fromarray(np.float32([[0.25, 0.75]])), "TIFF", [64, 191]),
        (Image.new("CMYK", (2, 1), (0, 255, 0, 0)), "TIFF", [0, 0]),
    ],
)
def test_tones_are_kept(picture, format, expected):
    assert np.asarray(pictures.decode(encoded(picture, format)))[0, :, 1].tolist() == expected


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("peak", [2570, 15420, 17990, 65535])
def test_classifier_gets_deep_grey_on_one_scale(peak, format):
    data = encoded(Image.fromarray(np.uint16([[257, peak]])), format)
    assert np.asarray(pictures.decode_for_classifier(data))[0, :, 1].tolist() == [1, peak // 257]
    assert pictures.is_dark_deep_grey(data) == (peak < 65535 / 4)


@pytest.mark.parametrize("values", [np.float32([[0, 200]]), np.int32([[-1024, 3000]])])
def test_classifier_gets_no_grey_whose_scale_is_unknown(values):
    with pytest.raises(InputError, match="beyond the scale"):
        pictures.decode_for_classifier(encoded(Image.fromarray(values), "TIFF"))


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    renamed = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    data = encoded(Image.new("RGB", (1, 1), "red"), "PNG", icc_profile=renamed)
    assert pictures.decode(data).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


def test_a_broken_colour_profile_is_ignored():
    data = encoded(Image.new("RGB", (1, 1), "red"), "PNG", icc_profile=b"nonsense")
    assert pictures.decode(data).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize("read", [pictures.decode, pictures.measure])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP"])
def test_a_file_that_is_cut_short_is_refused(read, format):
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    data = encoded(Image.fromarray(noise), format)
    with pytest.raises(InputError, match="cut short"):
        read(data[: len(data) * 3 // 4])


def test_only_the_stated_formats_are_opened():
    for data in (b"", b"<svg/>", encoded(Image.new("RGB", (4, 4)), "EPS")):
        with pytest.raises(InputError, match="it is not a JPEG"):
            pictures.decode(data)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(InputError, match="more than 120,000,000 pixels"):
        pictures.measure(b"P6 %d %d 255 " % (side, side))


def test_heic_without_its_decoder_names_the_extra(monkeypatch, request):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    pictures._heic_installed.cache_clear()
    request.addfinalizer(pictures._heic_installed.cache_clear)
    with pytest.raises(InputError, match="extra `heic`"):
        pictures.decode(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


def test_every_sample_that_pillow_can_read_is_decoded_at_its_measured_size(samples):
    pytest.importorskip("pillow_heif")
    refused = []
    for name, data in samples.items():
        try:
            shape = pictures.measure(data)
        except InputError:
            refused.append(name.split("/")[1][:12])
        else:
            picture = pictures.decode(data)
            assert (picture.mode, picture.size) == ("RGB", shape[:2]), name
    assert sorted(refused) == ["plum-blossom", "testorig12.j"]


def test_all_eight_orientations_of_a_real_photo_agree(samples):
    photos = [samples[f"exif_orientation/Landscape_{turn}.jpg"] for turn in range(1, 9)]
    small = np.array([pictures.decode(photo, at_least=100) for photo in photos], dtype=float)
    assert np.abs(small - small[0]).mean(axis=(1, 2, 3)).max() < 3
