// Copies a band into a buffer, laid out as the host's `BitGrid`.

@group(0) @binding(3) var<storage, read_write> words: array<vec2u>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let stride = (band.right - band.left + 63u) / 64u;
    if 2u * id.x >= stride || band.top + id.y >= band.bottom { return; }
    for (var plane = 0u; plane < band.planes; plane++) {
        let plain = load_plain(id.x, band.top + id.y, plane);
        let index = (id.y * band.planes + plane) * stride + 2u * id.x;
        words[index] = plain.xy;
        if 2u * id.x + 1u < stride { words[index + 1u] = plain.zw; }
    }
}
