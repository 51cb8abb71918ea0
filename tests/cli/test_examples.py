"""The programs in examples/, run as the README says."""

from cli_inputs import assert_prints

from support import DEVICES, ROOT


def test_vector_add(crosswarp, device):
    result = crosswarp("run", "--device", device, "examples/vector_add.cu", cwd=ROOT)
    assert_prints(result, "100000 of 100000 sums are right\n")


def test_every_device_renders_the_same_picture(crosswarp, tmp_path):
    pictures = set()
    for device in DEVICES:
        picture = tmp_path / f"{device}.png"
        command = ["run", "--device", device, "-lpng", "examples/render.cu", picture, 64, 1]
        result = crosswarp(*command, cwd=ROOT)
        assert (result.returncode, result.stderr) == (0, "")
        pictures.add(picture.read_bytes())
    assert len(pictures) == 1
    # A blank picture of 64 x 36 pixels would compress to a small part of this.
    assert len(pictures.pop()) > 64 * 36
