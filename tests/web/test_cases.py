import pytest

import support
from support import build_cuda
from support.cases import each_case, run_case

@pytest.mark.parametrize("floats", ["exact", "loose"])
@pytest.mark.parametrize("target", ["webgpu", "wasm"])
@pytest.mark.parametrize(("source", "flags", "name"), list(each_case()))
def test_case(source, flags, name, target, floats):
    env = {"CROSSWARP_EXACT_FLOATS": int(floats == "exact")}
    if target == "wasm":
        env["LD_LIBRARY_PATH"] = f"{support.BUILD_DIR}/wasm-device:{support.LIBRARY_DIR}"
    r = support.run_program(build_cuda(source, *flags), name, device=target, env=env, timeout=40)
    assert r.returncode == 0, r.stderr[:400].replace("\n", " ")
