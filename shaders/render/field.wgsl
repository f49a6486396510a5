// Draws the world: its cells over the ground, and then the lines and marks on them. It is joined to parameters.wgsl,
// sampling.wgsl and colours.wgsl.

// Returns how far a position lies outside the grid's border, in pixels. The result is negative inside the border.
fn beyond_border(corner: vec2u, offset: vec2f) -> f32 {
    let cell = corner + vec2u(offset);
    // The inner conversion is a statement of its own, because DXC misreads `-(float2(int2(cell)))` as a cast to a
    // function type.
    let signed_cell = vec2i(cell);
    let before = -vec2f(signed_cell) - fract(offset);
    let after = vec2f(vec2i(cell - field.detail.grid_size)) + fract(offset);
    let beyond = select(vec2f(-1e9), max(before, after), field.has_border != vec2u());
    return max(beyond.x, beyond.y) / field.cells_per_pixel;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy - field.viewport_corner;
    let offset = field.fraction + pixel * field.cells_per_pixel;
    let corner = corners[0];
    var sample = sample_layer(field.detail, detail, detail_glow, corner, pixel);
    if !sample.is_known {
        sample = sample_layer(field.overview, overview, overview_glow, corners[1], pixel);
        // The overview's blocks may be many pixels wide. They are blurred so that they do not show as squares, and
        // their activity is reduced so that they do not show as one sheet of flame.
        sample.sharp = sample.blurred * vec4f(1.0, 0.1, 1.0, 1.0);
    }
    var warmth = 0.0;
    if VIEW == ACTIVITY || VIEW == AGE { warmth = sample_ground(pixel); }
    let beyond_ring = distance(pixel, field.spotlight.xy) - field.spotlight.z;
    var colour = shade(sample, warmth, field.spotlight.w * saturate(-beyond_ring / (0.2 * field.spotlight.z + 1.0)));

    // Draw the grid lines between the cells.
    let from_line = (0.5 - abs(fract(offset) - 0.5)) / field.cells_per_pixel;
    let line = saturate(1.0 - min(from_line.x, from_line.y));
    colour = mix(colour, mix(field.background.rgb, field.ash.rgb, 0.3), line * field.grid_lines);

    // Draw the border as a thin line, and shade everything outside it.
    if any(field.has_border != vec2u()) {
        let beyond = beyond_border(corner, offset);
        let border = select(field.ash.rgb, field.heat[1].rgb, field.is_border_joined != 0u);
        let outside = mix(border, mix(field.background.rgb, field.ash.rgb, 0.16), saturate(beyond - 1.0));
        colour = select(colour, outside, beyond > 0.0);
    }

    // Outline the main copy of a torus, and dim the other copies.
    let off_copy = max(field.main_copy.xy - pixel, pixel - field.main_copy.zw);
    let beyond_copy = max(off_copy.x, off_copy.y);
    let dimmed = mix(field.ash.rgb, mix(field.background.rgb, colour, 0.3), saturate(beyond_copy - 1.0));
    colour = select(colour, dimmed, beyond_copy > 0.0);

    // Draw the spotlight's ring.
    if field.spotlight.w > 0.0 {
        colour = mix(colour, field.live.rgb, 0.8 * field.spotlight.w * saturate(0.008 * field.spotlight.z + 0.5 - abs(beyond_ring)));
    }

    colour = mix(field.background.rgb, colour, field.opacity);
    // Noise of less than one step of eight bits hides the bands in a slow gradient, and leaves a flat colour as it is.
    if IS_SOFT { colour += (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5) * 0.9 / 255.0; }
    return vec4f(select(colour, to_linear(colour), field.is_srgb_target != 0u), 1.0);
}
