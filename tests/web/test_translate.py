"""What `translate` writes for the web, and what it refuses."""

import json

import pytest

from support import crosswarp
from web.tools import node, translate

SAXPY = """
__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}
"""


@pytest.fixture
def saxpy(tmp_path):
    (tmp_path / "saxpy.cu").write_text(SAXPY)
    return tmp_path / "saxpy.cu"


def test_the_manifest_has_the_sources_names(saxpy, tmp_path):
    manifest = translate("web", saxpy, tmp_path / "out", "--block", "16,2")
    [kernel] = manifest["kernels"]
    assert (manifest["format"], kernel["name"], kernel["parameter_size"]) == (1, "saxpy", 24)
    assert [tuple(parameter.values()) for parameter in kernel["parameters"]] == [
        ("n", "i32", 0, 4),
        ("a", "f32", 4, 4),
        ("x", "i64", 8, 8),
        ("y", "i64", 16, 8),
    ]
    own, heap = kernel["wgsl"]
    assert own["bindings"][2:] == [
        {"binding": 3, "holds": "pointer", "name": "x", "offset": 8},
        {"binding": 4, "holds": "pointer", "name": "y", "offset": 16},
    ]
    assert [binding["holds"] for binding in heap["bindings"]] == ["launch", "arguments", "heap"]
    assert kernel["wasm"][0] == {"block": [16, 2, 1], "file": "saxpy.16x2x1.wasm"}


def test_a_plain_lookup_gets_a_texture(tmp_path):
    (tmp_path / "a.cu").write_text("""
        __global__ void look(cudaTextureObject_t image, float *out)
        {
            *out = tex2D<float>(image, 1, 2);
        }
    """)
    [kernel] = translate("wgsl", tmp_path / "a.cu", tmp_path)["kernels"]
    assert [binding["holds"] for binding in kernel["wgsl"][0]["bindings"][2:]] == [
        "pointer",
        "texture_2d",
        "sampler",
    ]
    node("dawn.mjs", "pipelines", tmp_path)


def test_one_kernel_can_go_to_a_file_or_to_stdout(saxpy, tmp_path):
    assert crosswarp("translate", "--to=wgsl", saxpy, "-o", tmp_path / "one.wgsl").returncode == 0
    assert (
        json.loads((tmp_path / "one.json").read_text())["kernels"][0]["wgsl"][0]["file"]
        == "one.wgsl"
    )
    assert (tmp_path / "one.wgsl").read_text() in crosswarp("translate", "--to=wgsl", saxpy).stdout


def test_an_edit_is_kept_unless_forced(saxpy, tmp_path):
    translate("wgsl", saxpy, tmp_path)
    (tmp_path / "saxpy.wgsl").write_text("mine")
    translate("wgsl", saxpy, tmp_path, status=1)
    assert (tmp_path / "saxpy.wgsl").read_text() == "mine"
    translate("wgsl", saxpy, tmp_path, "--force")
    assert (tmp_path / "saxpy.wgsl").read_text() != "mine"


def test_a_refusal_has_the_line_and_spares_the_other_kernels(tmp_path):
    source = tmp_path / "nested.cu"
    source.write_text(
        "__global__ void child() {}\n__global__ void parent()\n{\n    child<<<1, 1>>>();\n}\n"
    )
    result = crosswarp("translate", "--to=web", "-rdc=true", source, "-o", tmp_path)
    assert result.returncode == 1
    assert f"{source}:4:" in result.stderr and "child<<<1, 1>>>();" in result.stderr
    kernels = {
        own["name"]: own for own in json.loads((tmp_path / "kernels.json").read_text())["kernels"]
    }
    assert "a shader cannot launch work" in kernels["parent"]["refused"]["wgsl"]
    assert "refused" not in kernels["child"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--to=wasm"], "needs -o"),
        (["--to=wgsl", "--block=8"], "--block is only for --to wasm or web"),
        (["--to=hip", "--exact-floats"], "--exact-floats is only for"),
        *(
            (["--to=wasm", f"--block={text}"], "is no block")
            for text in ("0", "64,32", "8x8", "1,", "1,1,1,1", "-8")
        ),
    ],
)
def test_misuse(saxpy, words, message):
    result = crosswarp("translate", *words, saxpy)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_file_without_kernels_is_refused(tmp_path):
    (tmp_path / "none.cu").write_text("template <class T> __global__ void unused(T *) {}")
    result = crosswarp("translate", "--to=web", tmp_path / "none.cu", "-o", tmp_path / "out")
    assert result.returncode == 1 and "no kernel" in result.stderr
    assert not (tmp_path / "out").exists()
