"""The crate: its own tests, its examples, and the ways in which another crate can use it."""

import shutil

import pytest

import support
from rust.tools import CRATE, FOLDER, PRODUCTS, cargo, succeed, translate

WASM = "wasm32-unknown-unknown"
EXAMPLES = ("vector_add", "matrix_product", "reduction")


def run_wasm(program):
    succeed("node", CRATE / "examples/run.mjs", program)


def test_its_own_tests(device):
    chosen = [] if device == "cpu" else ["--test=native"]
    cargo("test", "--features=native", *chosen, env={"CROSSWARP_DEVICE": device})


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    assert cargo("run", "--features=native", "--example", name).endswith(" right\n")
    cargo("build", "--target", WASM, "--example", name)
    run_wasm(PRODUCTS / WASM / f"debug/examples/{name}.wasm")


def copy_repository(folder):
    """With what is not committed yet, which a clone would lack."""
    shutil.copytree(CRATE, folder / "bindings/rust")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Add the crate"]):
        succeed("git", *command, cwd=folder)
    return folder.as_uri()


BUILD_SCRIPT = """fn main() {
    crosswarp::build::translate("kernels/vector_add.cu", &[]).unwrap();
    crosswarp::build::translate("kernels/nbody.cu", &[]).unwrap();
    let ptx = crosswarp::build::embed("kernels/nbody.cu", &[]).unwrap();
    assert!(std::fs::read_to_string(ptx).unwrap().contains(".entry _Z10accelerate"));
    let missing = crosswarp::build::translate("kernels/absent.cu", &[]).unwrap_err();
    assert!(missing.to_string().contains("absent.cu"));
}
"""


def test_a_new_crate_depends_on_ours_by_git(tmp_path):
    """Its program also has a fault in it, which must come back as an error on wasm32 too."""
    dependency = f'crosswarp = {{ git = "{copy_repository(tmp_path / "repository")}" }}\n'
    client = tmp_path / "client"
    succeed("cargo", "new", "--vcs=none", client)
    with (client / "Cargo.toml").open("a") as manifest:
        manifest.write(f"{dependency}\n[build-dependencies]\n{dependency}")
    (client / "build.rs").write_text(BUILD_SCRIPT)
    shutil.copytree(FOLDER / "kernels", client / "kernels")
    shutil.copy(FOLDER / "programs/run_kernels.rs", client / "src/main.rs")
    env = {"CARGO_HOME": tmp_path / "home", "CARGO_TARGET_DIR": tmp_path / "target"}
    cargo("run", cwd=client, env=env)
    cargo("build", "--target", WASM, cwd=client, env=env)
    run_wasm(tmp_path / f"target/{WASM}/debug/client.wasm")


CALLER = """use crosswarp::prelude::*;

fn main() {
    let stream = Device::rust().stream();
    let a = stream.upload(vec![1.5]).unwrap();
    let mut c = a.clone();
    vector_add::vector_add::launch(&stream, Grid::new(1), Block::new(8), &a, &a, &mut c, 1);
    println!("{:?}", stream.download(c).wait().unwrap());
}
"""


def test_a_whole_crate_builds_and_keeps_its_edits(tmp_path):
    source, folder = FOLDER / "kernels/vector_add.cu", tmp_path / "made"
    translate(source, "--crate", "-o", folder)
    (folder / "src/main.rs").write_text(CALLER)
    env = {"RUSTFLAGS": "-Dwarnings", "CARGO_TARGET_DIR": tmp_path / "target"}
    assert cargo("run", "--offline", cwd=folder, env=env) == "[3.0]\n"

    (folder / "src/lib.rs").write_text("// mine\n")
    assert "--force" in translate(source, "--crate", "-o", folder, status=1).stderr
    assert (folder / "src/lib.rs").read_text() == "// mine\n"
    assert "needs -o" in support.crosswarp("translate", "--to=rust", "--crate", source).stderr
