"""Turns an AMD code object, on standard input, into a shared library for the host.

usage: retarget.py LLVM_FOLDER ARCHITECTURE STAND_IN OUTPUT

The object must hold its LLVM IR. That is optimised as for the GPU, and then loses its address
spaces. AMD's intrinsics become calls to the stand-in.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ACROSS_LANES = re.compile(r"call .*@llvm\.amdgcn\.(ballot|ds\.bpermute|wave\.barrier|s\.barrier)")
WAITS = re.compile(r"\b(atomicrmw|cmpxchg|volatile|atomic|fence)\b")
NAME = r'(?:[\w.$-]+|"[^"]*")'
SHARED_SIZE = 64 << 10
FOR_THE_HOST = [
    (r"(?m)^target .*|^!llvm\.module\.flags.*", ""),
    (r"(, )?\baddrspace\(\d\)", ""),
    (r"\baddrspacecast\b", "bitcast"),
    (r'\bamdgpu_kernel\b|\bimmarg\b|syncscope\("[\w-]*"\)|"target-(cpu|features)"="[^"]*"', ""),
    (r"(?<=\.p)[1-5](?=[.(])", "0"),
    (r"@llvm\.readsteadycounter", "@amdgcn_readsteadycounter"),
]

Graph = dict[str, list[str]]


def components(graph: Graph, blocks: list[str]) -> list[list[str]]:
    """The strongly connected parts of those blocks, each before the parts that it leads to."""
    inside, seen, finished = set(blocks), set(), []

    def walk(block: str) -> None:
        seen.add(block)
        for successor in graph[block]:
            if successor in inside and successor not in seen:
                walk(successor)
        finished.append(block)

    for block in blocks:
        if block not in seen:
            walk(block)
    predecessors: Graph = {block: [] for block in blocks}
    for block in blocks:
        for successor in inside.intersection(graph[block]):
            predecessors[successor].append(block)
    parts = []
    for block in reversed(finished):
        if block in inside:
            inside.remove(block)
            part = [block]
            for member in part:
                earlier = [other for other in predecessors[member] if other in inside]
                inside.difference_update(earlier)
                part.extend(earlier)
            parts.append(part)
    return parts


def number_places(graph: Graph, code: Graph, blocks: list[str], places: Iterator[int]) -> None:
    """Tells waves.c where lanes may meet, with each loop's places in one run."""
    for part in components(graph, blocks):
        head, lines = part[0], code[part[0]]
        text = "\n".join(line for block in part for line in code[block])
        is_loop = len(part) > 1 or head in graph[head]
        begin = next(places)
        code[head] = []
        for line in lines:
            if " volatile " in line:  # some programs count on a warp being in step there
                code[head].append(f"  call void @amdgcn_keep_step(i32 {next(places)})")
            elif ACROSS_LANES.search(line):
                code[head].append(f"  call void @amdgcn_reach(i32 {next(places)})")
            code[head].append(line)
        number_places(graph, code, part[1:], places)
        if is_loop and (ACROSS_LANES.search(text) or WAITS.search(text)):
            phis = sum(" = phi " in line for line in lines)
            code[head].insert(phis, f"  call void @amdgcn_loop(i32 {begin}, i32 {next(places)})")


def instrument(function: re.Match[str]) -> str:
    heading, *lines = function[0].splitlines()[:-1]
    if "amdgpu_kernel" not in heading:
        return function[0]
    code: Graph = {} if re.match(f"{NAME}:", lines[0]) else {"": []}
    for line in lines:
        if label := re.match(f"({NAME}):", line):
            code[label[1]] = []
        elif line:
            code[next(reversed(code))].append(line)
    graph = {block: re.findall(f"label %({NAME})", " ".join(code[block])) for block in code}
    number_places(graph, code, list(code), iter(range(1, 1 << 31)))
    body = [line for block in code for line in [f"{block}:" if block else "", *code[block]]]
    return "\n".join([heading, *body, "}"])


def gather_shared_memory(text: str) -> str:
    """Puts it all in one section. What is dynamic is the same array, and comes last."""
    pattern = re.compile(
        rf"(?m)^(@{NAME}) = (.*)addrspace\(3\) global (.*?)( undef| poison)?, (align \d+).*"
    )
    section = 'zeroinitializer, section "shared"'

    def redefine(match: re.Match[str]) -> str:
        if not match[4]:
            return f"{match[1]} = internal alias i8, ptr @dynamic.shared"
        return f"{match[1]} = internal global {match[3]} {section}, {match[5]}"

    return pattern.sub(redefine, text) + (
        f"@dynamic.shared = hidden global [{SHARED_SIZE} x i8] {section}, align 16\n"
        "@__start_shared = external hidden global i8\n"
        "@__stop_shared = external hidden global i8\n"
    )


def describe_kernel(metadata: str, text: str) -> str:
    """The struct ihipModuleSymbol_t of hip.h, and a function that unpacks the arguments."""
    fields = dict(re.findall(r"(?m)^    \.(\w+): +'?([^'\n]*)", metadata))
    name = fields["name"]
    entries = re.findall(r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(\w+)", metadata)
    arguments = [
        (int(at), int(size)) for at, size, kind in entries if not kind.startswith("hidden")
    ]
    heading = re.search(rf'(?m)^define .*@"?{re.escape(name)}"?\((.*)\)[^()]*{{$', text)
    assert heading, name
    parameters = re.split(r"(?<!byref\()%[\w.]+(?:, |$)", heading[1])[:-1]
    steps, values = [], []
    for parameter, (offset, _) in zip(parameters, arguments, strict=True):
        steps.append(f"%p{offset} = getelementptr i8, ptr %all, i32 {offset}")
        kind = re.match(r"<.*?>|\S+", parameter)
        assert kind
        if "byref" in parameter:
            values.append(f"ptr %p{offset}")
        else:
            steps.append(f"%v{offset} = load {kind[0]}, ptr %p{offset}, align 1")
            extension = "".join(re.findall(" signext| zeroext", parameter))
            values.append(f"{kind[0]}{extension} %v{offset}")
    end = max((offset + size for offset, size in arguments), default=0)
    numbers = [
        *(
            fields[key]
            for key in ("wavefront_size", "max_flat_workgroup_size", "group_segment_fixed_size")
        ),
        int("hidden_printf_buffer" in metadata),
        -(-end // 8) * 8,
        len(arguments),
        *(number for argument in arguments for number in argument),
    ]
    table = ", ".join(f"i32 {number}" for number in numbers)
    words = f"[{len(numbers)} x i32]"
    body = "\n".join([*steps, f'call void @"{name}"({", ".join(values)})', "ret void"])
    return (
        f'define internal void @"{name}.run"(ptr %all) {{\n{body}\n}}\n'
        f'@"{name}.kernel" = global {{ptr, ptr, ptr, {words}}} {{ptr @"{name}.run", '
        f"ptr @__start_shared, ptr @__stop_shared, {words} [{table}]}}\n"
    )


def without_repeated_declarations(text: str) -> str:
    seen: dict[str, str] = {}
    return re.sub(
        r"(?m)^declare .*?(@[\w.]+)\(.*",
        lambda m: "" if m[1] in seen else seen.setdefault(m[1], m[0]),
        text,
    )


def main(llvm: str, architecture: str, stand_in: str, output: str) -> None:
    def run(tool: str, *arguments: object, text: str = "") -> str:
        command = [f"{llvm}/{tool}", *map(str, arguments)]
        return subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    code_object, bitcode = Path(output).with_suffix(".hsaco"), Path(output).with_suffix(".bc")
    code_object.write_bytes(sys.stdin.buffer.read())
    notes = run("llvm-readelf", "--notes", code_object)
    if not re.search(rf"amdhsa\.target: +'?amdgcn-amd-amdhsa--{architecture}\b", notes):
        sys.exit(f"stand-in: the code object is not for {architecture}")
    run("llvm-objcopy", f"--dump-section=.llvmbc={bitcode}", code_object)
    # clang embeds IR that it is given before it links our routines in.
    routines = Path(stand_in).parents[2] / "lib/crosswarp/amdgpu.bc"
    text = run(
        "llvm-link",
        "--only-needed",
        "--internalize",
        "--suppress-warnings",
        "-S",
        bitcode,
        routines,
    )
    text = run("opt", "-O2", "-disable-loop-unrolling", f"-mcpu={architecture}", "-S", text=text)

    text = re.sub(r"(?ms)^define [^\n]*\n.*?^}", instrument, gather_shared_memory(text))
    for pattern, replacement in FOR_THE_HOST:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"@llvm\.(amdgcn\.[\w.]+)", lambda match: "@" + match[1].replace(".", "_"), text)
    kernels = notes.split("amdhsa.kernels:")[1].split("\namdhsa.")[0].split("\n  - ")[1:]
    text += "".join(describe_kernel(f"    {kernel}", text) for kernel in kernels)
    text += "declare void @amdgcn_keep_step(i32)\n"
    text += "declare void @amdgcn_reach(i32)\ndeclare void @amdgcn_loop(i32, i32)\n"
    flags = [
        "-w",
        "-march=native",
        "-fPIC",
        "-shared",
        "-fuse-ld=lld",
        "-o",
        output,
        stand_in,
        "-lm",
    ]
    run("clang", *flags, "-xir", "-", text=without_repeated_declarations(text))


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)
    main(*sys.argv[1:])
