// Three of kernels.cu, as one would write them by hand.

struct Scalars {
    n: u32,
    a: f32,
}

@group(0) @binding(0) var<uniform> scalars: Scalars;
@group(0) @binding(1) var<storage, read> first: array<f32>;
@group(0) @binding(2) var<storage, read> second: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
    if id.x < scalars.n {
        result[id.x] = scalars.a * first[id.x] + result[id.x];
    }
}

const TILE = 16u;

var<workgroup> a_tile: array<array<f32, TILE>, TILE>;
var<workgroup> b_tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn matmul_tiled(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) own: vec3u) {
    let n = scalars.n;
    var sum = 0f;
    for (var start = 0u; start < n; start += TILE) {
        a_tile[own.y][own.x] = first[id.y * n + start + own.x];
        b_tile[own.y][own.x] = second[(start + own.y) * n + id.x];
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) {
            sum += a_tile[own.y][k] * b_tile[k][own.x];
        }
        workgroupBarrier();
    }
    result[id.y * n + id.x] = sum;
}

var<workgroup> partial: array<f32, 256>;

@compute @workgroup_size(256)
fn reduction(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own: u32) {
    let i = group.x * 512u + own;
    var sum = 0f;
    if i < scalars.n {
        sum = first[i];
    }
    if i + 256u < scalars.n {
        sum += first[i + 256u];
    }
    partial[own] = sum;
    workgroupBarrier();
    for (var stride = 128u; stride > 0u; stride >>= 1u) {
        if own < stride {
            partial[own] += partial[own + stride];
        }
        workgroupBarrier();
    }
    if own == 0u {
        result[group.x] = partial[0];
    }
}
