"""Files as people save them behave like clean ones, and files past the limits are refused."""

import struct

import pytest

from support import ROOT, crosswarp, run_nvcc

EXAMPLE = ROOT / "examples/vector_add.cu"
HEAD = ".version 8.0\n.target sm_80\n.address_size 64\n"


def save_untidily(path, folder):
    folder = folder / "mes données (copie)"
    folder.mkdir()
    comments = "// naïve ∑ 核\n".encode() + "// déjà\n".encode("latin-1")
    copy = folder / f"à moi{path.suffix}"
    copy.write_bytes(
        b"\xef\xbb\xbf" + (comments + path.read_bytes()).replace(b"\n", b"\r\n").rstrip()
    )
    return copy


def output_of(*arguments):
    result = crosswarp(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_untidy_source(tmp_path):
    assert output_of("run", save_untidily(EXAMPLE, tmp_path)) == output_of("run", EXAMPLE)


def test_untidy_ptx(tmp_path):
    ptx = run_nvcc(EXAMPLE, "-ptx", suffix=".ptx")
    untidy = save_untidily(ptx, tmp_path)
    assert output_of("translate", "--to", "ir", untidy) == output_of("translate", "--to", "ir", ptx)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            f".reg .v4 .b32 {','.join(f'r{i}' for i in range(2**20 + 1))};",
            "at most 4194304 registers",
        ),
        ("{" * 100000 + "}" * 100000, "nest"),
        (".reg .b32 a; mov.b32 a, " + "(" * 100000 + "1" + ")" * 100000 + ";", "nest"),
        (".shared .b8 s[4000000000]; st.shared.b8 [s], 0;", "does not fit"),
    ],
    ids=["registers", "blocks", "brackets", "shared"],
)
def test_ptx_past_a_limit(tmp_path, body, complaint):
    path = tmp_path / "large.ptx"
    path.write_text(f"{HEAD}.entry k() {{\n{body}\nret;\n}}\n")
    result = crosswarp("translate", "--to", "ir", path, timeout=20)
    assert result.returncode == 1
    assert "large.ptx:5:" in result.stderr and complaint in result.stderr


@pytest.mark.parametrize("mode", ["speed", "size"])
@pytest.mark.parametrize(("size", "complaint"), [(1 << 31, "1 GiB"), (1 << 29, "impossible size")])
def test_a_fat_binary_that_claims_too_much(tmp_path, mode, size, complaint):
    flags = ["-fatbin", "-arch=compute_80", f"-compress-mode={mode}"]
    data = bytearray(run_nvcc(EXAMPLE, *flags, suffix=".fatbin").read_bytes())
    struct.pack_into("<Q", data, 16 + 56, size)
    (tmp_path / "bomb.fatbin").write_bytes(data)
    result = crosswarp("translate", "--to", "ptx", tmp_path / "bomb.fatbin", timeout=20)
    assert result.returncode == 1 and complaint in result.stderr
