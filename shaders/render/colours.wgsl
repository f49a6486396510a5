// Chooses a pixel's colour in each view. Colours are mixed in sRGB.

// The values of VIEW. They mirror `View` in src/render/style.rs.
const ACTIVITY = 0u;
const PLAIN = 1u;
const DENSITY = 2u;
const TRAIL = 3u;
const AGE = 4u;

// Returns a colour from the gradient that starts with the background at 0, and runs through the palette's four heat
// colours to end at 1.
fn heat(amount: f32) -> vec3f {
    let place = 4.0 * amount;
    var colour = mix(field.background.rgb, field.heat[0].rgb, saturate(place));
    colour = mix(colour, field.heat[1].rgb, saturate(place - 1.0));
    colour = mix(colour, field.heat[2].rgb, saturate(place - 2.0));
    return mix(colour, field.heat[3].rgb, saturate(place - 3.0));
}

// Like `heat`, for the palette's five colours of the age map.
fn ground_colour(warmth: f32) -> vec3f {
    let place = 5.0 * warmth;
    var colour = mix(field.background.rgb, field.ages[0].rgb, saturate(place));
    colour = mix(colour, field.ages[1].rgb, saturate(place - 1.0));
    colour = mix(colour, field.ages[2].rgb, saturate(place - 2.0));
    colour = mix(colour, field.ages[3].rgb, saturate(place - 3.0));
    return mix(colour, field.ages[4].rgb, saturate(place - 4.0));
}

// From afar, the places where cells are should look as bright as if this fraction of them were occupied.
const WANTED_DENSITY = 0.4;

// The whole view must not look brighter than if this fraction of it were occupied, so that a field of ash stays dark.
const MAX_MEAN_DENSITY = 0.07;

const MAX_EXPOSURE = 32.0;

// Returns the factor by which a sparse pattern is brightened from afar.
fn exposure() -> f32 {
    let mean_in_view = densities.x * max(field.detail_cover, 1e-6);
    return clamp(min(WANTED_DENSITY / densities.y, MAX_MEAN_DENSITY / mean_in_view), 1.0, MAX_EXPOSURE);
}

// Returns how strongly a pixel shows when a fraction of its cells is occupied. As `far` rises to 1, small fractions are
// brightened so that ash stays visible, and more so by `gain`.
fn tone(fraction: f32, far: f32, gain: f32) -> f32 { return mix(saturate(fraction), sqrt(saturate(1.6 * gain * fraction)), far); }

// Returns the part of the ground's warmth that is shown. It is less from near, where the cells must stand out against it.
// It is also less in the activity view, especially for a young soup, which is warm all over.
fn ground_exposure() -> f32 {
    let far = smoothstep(-2.5, 1.5, log2(field.cells_per_pixel));
    if VIEW == AGE { return mix(0.55, 1.0, far); }
    let maturity = smoothstep(0.0, 2400.0, field.ground.age);
    return mix(0.33, mix(0.4, 0.85, maturity), far);
}

// Returns the colour of a sample in the chosen view, over ground of this warmth. Settled cells are brightened by
// `highlight`, from 0 to 1.
fn shade(sample: Sample, warmth: f32, highlight: f32) -> vec3f {
    // `far` is 0 while a cell is at least two pixels wide, and rises to 1 where a pixel is four cells wide.
    let far = smoothstep(-1.0, 2.0, log2(field.cells_per_pixel));
    let occupied = sample.sharp.r;
    // `lone` makes an object in empty space visible, however small a fraction of its pixel it covers. A whole field of
    // such objects is brightened less, so that it stays darker than a denser field.
    let thin = far * saturate(occupied * sample.cells) * (1.0 - smoothstep(0.008, 0.02, sample.blurred.r));
    let lone = thin * mix(1.0, 0.2, smoothstep(0.1, 0.5, sample.inside * sample.blurred.r / max(occupied, 1e-9)));
    var gain = 1.0;
    if VIEW != ACTIVITY && VIEW != AGE { gain = exposure(); }
    let strength = max(tone(occupied, far, gain), 0.8 * lone);
    let age = sample.sharp.a / max(occupied, 1e-6);
    let dying = heat(0.68 - 0.5 * age);
    let is_dying = saturate(age * 255.0) * (1.0 - far);
    let live = select(mix(field.live.rgb, dying, is_dying), sample.colour.rgb / max(sample.colour.a, 1e-9), sample.colour.a > 0.0);

    if VIEW == PLAIN { return mix(field.background.rgb, live, strength); }
    if VIEW == DENSITY {
        let crowding = sqrt(saturate(1.6 * sample.blurred.r));
        return mix(heat(mix(0.55 * crowding, 0.45 + 0.55 * crowding, saturate(occupied))), heat(1.15 * strength), far);
    }
    if VIEW == TRAIL {
        let faded = saturate(sample.sharp.b - occupied) / max(1.0 - occupied, 1e-3);
        return mix(heat(mix(0.62 * faded, 0.8 * sqrt(faded), far)), live, strength);
    }

    // Active cells are drawn as flames, over settled cells, a halo made from the blurred activity, and the ground.
    let changing = sample.sharp.g;
    // The square root is rounded off near 0, where it would give the halo a visible rim.
    let halo = sqrt(saturate(sample.blurred.g) + 0.01) - 0.1;
    let glow = mix(0.5, 0.68, far) * halo;
    let ground_warmth = warmth * ground_exposure();
    // The glow takes on the heat's colours as it gets stronger.
    let backdrop = mix(ground_colour(ground_warmth + glow * (1.0 - ground_warmth)), heat(glow + 0.5 * ground_warmth), saturate(1.6 * glow));
    // Oscillators are marked only where a block is one cell, so their colour fades out before blocks grow.
    let oscillating = saturate(-age) * (1.0 - smoothstep(-1.0, 0.5, log2(field.cells_per_pixel)));
    // Ash that is too small to make out gives way to the ground, which it would cover with grey.
    let giving_way = smoothstep(-1.5, 0.5, log2(field.cells_per_pixel)) * smoothstep(0.0, 0.02, warmth);
    let ash_cover = saturate(strength * (1.0 + 0.5 * far)) * (1.0 - select(0.88, 1.0, VIEW == AGE) * giving_way);
    var ash = mix(field.ash.rgb, field.oscillator.rgb, oscillating);
    // In the age view, ash is a lighter shade of the ground on which it lies.
    if VIEW == AGE && warmth > 0.0 { ash = mix(ground_colour(0.32 + 0.68 * warmth), field.live.rgb, 0.15); }
    // A soft cell in the midst of flames glows with them, even if it happens to look the same six generations later.
    if IS_SOFT { ash = mix(ash, field.heat[2].rgb, smoothstep(0.08, 0.22, halo)); }
    let settled = mix(backdrop, mix(ash, field.live.rgb, highlight), ash_cover);
    let near_flame = mix(heat(0.68 + 0.75 * halo), dying, is_dying);
    let far_heat = max(0.25 + 0.95 * sqrt(changing), 0.75 * lone);
    // A flame is never cooler than the ground under it.
    let far_flame = heat(far_heat + ground_warmth * saturate(1.0 - far_heat));
    let far_cover = max(saturate(3.2 * sqrt(changing)), lone * saturate(changing * sample.cells));
    // Once a pixel mixes several cells, a partly covering white flame would look pink. So the far colours, which show
    // the amount of activity by hue rather than by coverage, take over sooner than `far` rises.
    let mixed = smoothstep(-1.2, 0.0, log2(field.cells_per_pixel));
    return mix(settled, mix(near_flame, far_flame, mixed), mix(saturate(changing), far_cover, mixed));
}
