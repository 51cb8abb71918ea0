"""Seeded CUDA C++ without undefined behaviour, whose functions the host can run too."""

import random

TYPES = ["int", "unsigned", "short", "unsigned char", "long long", "unsigned long long", "bool"]
HEADING = """#include "{harness}"

#pragma nv_diag_suppress 39, 63, 68, 69, 111, 128, 177, 186, 514, 549, 550

struct Pair {{
    int first;
    unsigned char rest[3];
}};

HOST_DEVICE unsigned bump(unsigned &counter, unsigned step)
{{
    return counter += step;
}}

HOST_DEVICE unsigned peek(const Pair &pair, unsigned index)
{{
    return unsigned(pair.first) ^ pair.rest[index % 3];
}}
"""


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.labels = 0

    def leaf(self, names):
        constant = self.rng.choice(["0", "1", "7u", "-3", "255", "0x80000001u", "40000000000ll"])
        return self.rng.choice([constant, *self.rng.choices(names, k=3)])

    def index(self, names, size):
        return f"unsigned({self.value(names, 1)}) % {size}"

    def place(self, names):
        return self.rng.choice(
            [
                *(name for name in self.rng.choices(names, k=4) if name[0] == "v"),
                f"table[{self.index(names, 5)}]",
                f"pair.rest[{self.index(names, 3)}]",
                "pair.first",
                "*cursor",
            ]
        )

    def test(self, names, depth):
        if depth and self.rng.random() < 0.5:
            a, b = self.test(names, depth - 1), self.test(names, depth - 1)
            return self.rng.choice([f"({a} && {b})", f"({a} || {b})", f"!{a}"])
        sign = self.rng.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({self.value(names, depth)} {sign} {self.value(names, 0)})"

    def value(self, names, depth):
        if depth == 0:
            return self.leaf(names)
        a, b = self.value(names, depth - 1), self.value(names, self.rng.randrange(depth))
        forms = [
            lambda: f"(unsigned({a}) {self.rng.choice('+-*')} unsigned({b}))",
            lambda: f"(uint64_t({a}) {self.rng.choice('+-*')} {b})",
            lambda: f"(short({a}) {self.rng.choice('+-*')} short({b}))",
            lambda: f"({a} {self.rng.choice('&|^')} {b})",
            lambda: f"({a} {self.rng.choice('/%')} (({b} & 15) + 1))",
            lambda: f"({a} >> ({b} & 31))",
            lambda: f"(unsigned({a}) << {self.rng.choice(['3', f'({b} & 31)'])})",
            lambda: f"({self.test(names, depth - 1)} ? {a} : {b})",
            lambda: f"({self.rng.choice(TYPES)})({self.rng.choice(['', '~', '!'])}{a})",
            lambda: f"int(float(short({a})) * 0.5f - -short({b}))",
            lambda: f"peek(pair, {a})",
            lambda: self.test(names, depth - 1),
            lambda: self.place(names),
        ]
        return self.rng.choice(forms)()

    def block(self, names, depth, exits):
        names = list(names)
        count = self.rng.randint(1, 4)
        return "{\n" + "".join(self.statement(names, depth, exits) for _ in range(count)) + "}\n"

    def simple(self, names, exits):
        value, test = self.value(names, 2), self.test(names, 2)
        if self.rng.random() < 0.25:
            names.append(f"v{len(names)}")
            return f"{self.rng.choice(TYPES)} {names[-1]} = {value};\n"
        return self.rng.choice(
            [
                f"{self.place(names)} {self.rng.choice(['=', '^=', '|='])} {value};\n",
                f"{self.place(names)} += (unsigned char)({value}) * 1ull;\n",
                f"hash = hash * 31 + unsigned({value});\n",
                f"table[count++ % 5] -= unsigned({self.leaf(names)});\n",
                f"if ({test} && bump(count, {value}) % 2) hash++;\n",
                f"hash ^= {test} ? bump(count, 3) : count--;\n",
                f"cursor = {test} ? &count : table + {self.index(names, 5)};\n",
                f"pair = {{int({value}), {{1, 2, 3}}}};\n",
                f"if ({test}) {self.rng.choice(exits)};\n",
            ]
        )

    def compound(self, names, depth, exits):
        def body(*more, inner=names):
            return self.block(inner, depth - 1, [*exits, *more])

        test, turn = self.test(names, 2), f"i{depth}"
        counted, leaving = [*names, turn], ("break", "continue")
        self.labels += 1
        label = f"after{self.labels}"
        forms = [
            lambda: f"if ({test}) {body()}",
            lambda: f"if ({test}) {body()} else {body()}",
            lambda: (
                f"for ({self.rng.choice(TYPES[:6])} {turn} = 0; "
                f"{turn} < int({self.index(names, 4)}) && {turn} < 9; {turn}++) "
                f"{body(*leaving, inner=counted)}"
            ),
            lambda: (
                f"for (int {turn} = 1; {turn} <= 5; {turn} += 2) {body(*leaving, inner=counted)}"
            ),
            lambda: f"{{ int {turn} = 3; while ({turn}-- > 0 && {test}) {body(*leaving)} }}\n",
            lambda: f"{{ int {turn} = 0; do {body(*leaving)} while (++{turn} < 3 && {test}); }}\n",
            lambda: (
                f"switch ({self.index(names, 5)}) {{\ncase 0: {body('break')} break;\n"
                f"case 1: case 3: {body('break')} default: {body()} }}\n"
            ),
            lambda: f"{body(f'goto {label}', f'goto {label}')} {label}:;\n",
        ]
        return self.rng.choice(forms)()

    def statement(self, names, depth, exits):
        if depth and self.rng.random() < 0.5:
            return self.compound(names, depth, exits)
        return self.simple(names, exits)


def write_function(seed):
    """Gives the definition of `seedN`, a function from one uint32_t to another."""
    writer = Writer(seed)
    body = "".join(writer.block(["t", "v0", "v1"], 3, ["return hash + 1"]) for _ in range(2))
    return f"""
HOST_DEVICE uint32_t seed{seed}(uint32_t t)
{{
unsigned hash = t, count = 0, table[5] = {{9, t, 3}}, *cursor = table;
int v0 = scramble(t);
unsigned v1 = t % 5;
Pair pair = {{int(t), {{4, 5, 6}}}};
{body}
for (unsigned entry : table) hash = hash * 7 + entry;
return hash + count + v0 + v1 + peek(pair, t);
}}
"""


def write_program(harness, seeds):
    """It has one case, `all`, and one kernel, which runs each function in blocks of its own."""
    calls = "".join(f"case {number}: return seed{seed}(t);\n" for number, seed in enumerate(seeds))
    return f"""{HEADING.format(harness=harness)}{"".join(map(write_function, seeds))}
HOST_DEVICE uint32_t call(int number, uint32_t t)
{{
switch (number) {{
{calls}}}
return 0;
}}

__global__ void call_each(uint32_t *out)
{{
out[thread_in_grid()] = call(blockIdx.x, threadIdx.x);
}}

CASE(all)
{{
Buffer<uint32_t> out({len(seeds)} * 64);
call_each<<<{len(seeds)}, 64>>>(out);
finish();
EXPECT_EACH({len(seeds)} * 64, out[i], call(i / 64, i % 64));
}}
"""
