// Overwrites a band's cells. A texture of this format cannot be read and written at once, so the result
// goes to the slab's spare texture, and is copied back.

// A `BitGrid` that starts at the band's first texel and is whole texels wide.
@group(0) @binding(2) var<storage> words: array<vec4u>;
@group(0) @binding(3) var destination: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let stride = (band.right + 127u) / 128u - band.left / 128u;
    let column = band.left / 128u + id.x;
    let y = band.top + id.y;
    if id.x >= stride || y >= band.bottom { return; }
    for (var plane = 0u; plane < band.planes; plane++) {
        let kept = load_texel(column, y, plane) & ~cells_between(column, band.left, band.right);
        let written = interleave(words[(id.y * band.planes + plane) * stride + id.x]);
        textureStore(destination, texel_place(column, y, plane), kept | written);
    }
}
