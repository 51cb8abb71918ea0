"""What `translate --to hip` changes, what it leaves, and what it says."""

import json
import re

import pytest

from gpu.tools import translate
from support import crosswarp

RUNTIME = '#include "crosswarp_hip/runtime.h"\n'

# «cuda|hip» is a place that must change. All else must stay.
MARKED = r"""// cudaMalloc in a comment
«|#include "crosswarp_hip/runtime.h"
»#include <vector>
#  include «<cuda_fp16.h>|"crosswarp_hip/fp16.h"» /* cuda_fp16.h */
#include «<cuda/std/limits>|<limits>»
#include «"curand.h"|<hiprand/hiprand.h>»

#define CHECK(call) \
«cudaError_t|hipError_t» cudaStatus = call; \
    if (cudaStatus != «cudaSuccess|hipSuccess») puts("cudaSuccess" #call)
#define CALL(name) «cuda|hip»##name
#define TWICE(cudaFree, warpSize) (cudaFree + warpSize)
#define KERNEL(T, U) __global__ void fill_##T(T *p, U *q) {}
#define PLAIN(T) T *plain
KERNEL(__nv_bfloat16, float)
PLAIN(«__nv_bfloat16|__hip_bfloat16»);

typedef struct «CUstream_st|ihipStream_t» *«cudaStream_t|hipStream_t»;
const char *text = R"(cudaFree(0); " cudaFree)", letter = '"';
int cudaHelper(int cuInit) { return cuInit; }
enum { CUBLAS_OP_N = 7 };
static int curandGenerate(int x) { return x + CUBLAS_OP_N; }

namespace mine {
«cudaError_t|hipError_t» cudaFree(void *p) { return ::«cudaFree|hipFree»(p); }
}
struct Pool {
    void clear() { cudaMemset(unknown(1)); }
    void cudaMemset(int);
    int warpSize;
};
void Pool::cudaMemset(int x) { warpSize = x; }
auto get(Pool *(*find)()) -> «cudaError_t|hipError_t» { return {find()->warpSize}; }

template <class T> __global__ void kernel(T *out, Pool *pool)
{
    *out = «warpSize|cw_warpSize» + pool->warpSize + pool[1].warpSize;
    {
        const int warpSize = 16;
        *out += «__shfl_xor_sync|cw_shfl_xor_sync»(~0u, *out, warpSize);
    }
    *out += «warpSize|cw_warpSize» + ::«cuda::|»std::numeric_limits<T>::max();
    asm volatile("" ::: "memory");
}

#if «__CUDA_ARCH__|CW_TARGET_ARCH» < 600
__device__ double atomicAdd(double *p, double x);
#elif defined(«__CUDA_ARCH__|CW_CUDA_ARCH») && «CUDART_VERSION|CW_CUDA_VERSION» > 12000
#warning cudaMalloc
#endif
#ifdef NEVER
void old() { «cudaThreadSynchronize|hipDeviceSynchronize»(); }
#endif

int main()
{
    std::vector<«cudaEvent_t|hipEvent_t»> events;
    «CUresult|hipError_t» cuResult = «cuMemAlloc_v2|hipMalloc»(nullptr, curandGenerate(1));
    mine::cudaFree(nullptr);
    «cuda\
Free|hipFree»(nullptr);
    kernel<int> «<< <|<<<»1, (2 >> 1)«>> >|>>>»(nullptr, nullptr);
    asm volatile("mfence; pause");
    return «cudaFree|hipFree»(0) + cudaHelper(cuResult);
}"""


def side(text, index):
    return re.sub(r"«(.*?)\|(.*?)»", lambda match: match[index], text, flags=re.DOTALL)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def translated(folder):
    files = (
        path
        for path in folder.rglob("*")
        if path.is_file() and "crosswarp" not in str(path.relative_to(folder))
    )
    return {str(path.relative_to(folder)): path.read_text() for path in files}


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_cudas_names_change(tmp_path, mark, line_end):
    source, expected = (
        (mark + side(MARKED, index).replace("\n", line_end)).encode() for index in (1, 2)
    )
    (tmp_path / "é $x.cu").write_bytes(source)
    result = translate("hip", tmp_path / "é $x.cu", text=False)
    assert (result.stdout.splitlines(True), result.stderr) == (expected.splitlines(True), b"")


def test_what_cannot_be_translated_is_reported_by_line(tmp_path):
    (tmp_path / "a.cu").write_text(
        "#include <mma.h>\n"
        '#define LANE(x) asm("mov.u32 %0, %%laneid;" : "=r"(x))\n'
        "__global__ void f(float *p) {\n"
        '    asm volatile("membar.gl;");\n'
        "    *p = __fadd_rz(*p, 1);\n"
        "#if __CUDA_ARCH__ >= 900\n"
        '    asm("fence.proxy.async;");\n'
        "#endif\n"
        "    f<<<1, 1>>>(p); }\n"
        "int main() { cudaLogsCurrent(0, 0); return cudaFree(0); }\n"
        'void g() { h<<<1, 1>>>([] __device__ { asm("add.u32 a, a, 1;"); }); }\n'
    )
    result = crosswarp("translate", "--to", "hip", "a.cu", "-o", "a.hip", cwd=tmp_path)
    assert result.returncode == 1
    assert re.findall(r"(?m)^a\.cu:(\d+:\d+): (\w+): (\S+)", result.stderr) == [
        ("1:10", "error", "mma.h"),
        ("2:17", "error", "inline"),
        ("4:5", "error", "inline"),
        ("5:10", "error", "__fadd_rz"),
        ("7:5", "warning", "inline"),
        ("9:6", "error", "a"),
        ("10:14", "error", "cudaLogsCurrent"),
        ("11:40", "error", "inline"),
    ]
    assert "return hipFree(0)" in (tmp_path / "a.hip").read_text()


def test_a_file_brings_its_headers(tmp_path):
    write_files(
        tmp_path,
        {
            "src/a.cu": '#include "both.cuh"\n#include <far.cuh>\n'
            '#if 0\n#include "off.cuh"\n#endif\n',
            "src/both.cuh": '#include "both.h"\n',
            "src/both.h": "cudaError_t f();\n",
            "src/off.cuh": "",
            "src/unused.cuh": "",
            "common/far.cuh": '#include "deep/er.cuh"\n',
            "common/deep/er.cuh": "#include <cuda.h>\n",
        },
    )
    translate("hip", "-I", "common", "src/a.cu", "-o", "out/b.hip", cwd=tmp_path)
    assert translated(tmp_path / "out") == {
        "b.hip": RUNTIME
        + '#include "both.cuh.h"\n#include <far.h>\n#if 0\n#include "off.h"\n#endif\n',
        "both.cuh.h": '#include "both.h"\n',
        "both.h": "hipError_t f();\n",
        "off.h": "",
        "far.h": '#include "deep/er.h"\n',
        "deep/er.h": '#include "../crosswarp_hip/driver.h"\n',
    }


def test_edited_output_is_kept_unless_forced(tmp_path):
    write_files(tmp_path, {"a.cu": "int a;\n", "b.cu": "int b;\n"})
    arguments = ["translate", "--to", "hip", tmp_path, "-o", tmp_path / "out"]
    translate(*arguments[2:])
    write_files(tmp_path, {"a.cu": "int a2;\n"})
    translate(*arguments[2:])
    write_files(tmp_path, {"a.cu": "int a3;\n", "out/b.hip": "mine\n"})
    result = crosswarp(*arguments)
    assert result.returncode == 1
    assert "b.hip: error: this file has been edited" in result.stderr
    assert translated(tmp_path / "out") == {"a.hip": RUNTIME + "int a2;\n", "b.hip": "mine\n"}
    translate(*arguments[2:], "--force")
    assert translated(tmp_path / "out") == {
        "a.hip": RUNTIME + "int a3;\n",
        "b.hip": RUNTIME + "int b;\n",
    }


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format": 1, "files": {"a.hip": "2d06800538d394c2"}}, None),  # XXH3 of no bytes
        ({"format": 2}, "a later version"),
        ([], "is not from a translation"),
    ],
)
def test_a_stored_manifest(tmp_path, manifest, message):
    write_files(
        tmp_path,
        {"a.cu": "int a;\n", "a.hip": "", ".crosswarp-manifest.json": json.dumps(manifest)},
    )
    result = crosswarp("translate", "--to", "hip", "a.cu", "-o", "a.hip", cwd=tmp_path)
    assert result.returncode == bool(message)
    assert message in result.stderr if message else "int a;" in (tmp_path / "a.hip").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("src/a.cu -o src/a.hip --force", 2, "would replace the input 'src/a.h'"),
        ("src/b.cu -o out", 1, "lies outside the folder"),
        ("src/c.cu -o out", 1, "lost.cuh was not found"),
        ("src", 2, "-o must name a folder"),
        ("absent.cu", 1, "cannot read 'absent.cu'"),
        ("src/wide.cu", 1, "save it as UTF-8"),
        ("a.ptx", 1, "takes CUDA, C or C++ source"),
        ("src/a.cu --fast-math", 2, "only for --to hsaco"),
    ],
)
def test_refusals(tmp_path, arguments, status, message):
    files = {
        "src/a.cu": '#include "a.h"\n',
        "src/a.h": "cudaError_t f();\n",
        "src/b.cu": '#include "../up.cuh"\n',
        "src/c.cu": '#include "lost.cuh"\n',
        "src/wide.cu": "i\0n\0t\0",
        "up.cuh": "",
    }
    write_files(tmp_path, files)
    result = crosswarp("translate", "--to", "hip", *arguments.split(), cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert files.items() <= translated(tmp_path).items()
