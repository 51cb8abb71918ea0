// Lookups in WebGPU's own textures.

// The mode has 1 for normalised coordinates and 2 for filtering. Without filtering this aims at the
// middle of the texel, since the division could take a coordinate across its edge.
fn aim_at_texel(at: vec3f, size: vec3u, mode: u32) -> vec3f {
    let place = select(at, at * vec3f(size), (mode & 1u) != 0u);
    return select(floor(place) + 0.5f, place, (mode & 2u) != 0u) / vec3f(size);
}

fn sample_2d_in_ARRAY(_x: f32, _y: f32) -> vec4f {
    let _at = aim_at_texel(vec3f(_x, _y, 0f), vec3u(textureDimensions(ARRAY), 1u), launch._mode_of_ARRAY);
    return textureSampleLevel(ARRAY, _sampler_of_ARRAY, _at.xy, 0f);
}

fn sample_3d_in_ARRAY(_x: f32, _y: f32, _z: f32) -> vec4f {
    let _at = aim_at_texel(vec3f(_x, _y, _z), textureDimensions(ARRAY), launch._mode_of_ARRAY);
    return textureSampleLevel(ARRAY, _sampler_of_ARRAY, _at, 0f);
}
