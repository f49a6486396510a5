//! The hash of the tables that the shader looks ships and clusters up in.

/// Mirrors `mix_hash` in `shaders/search/tables.wgsl`.
pub fn hash_of(words: &[u32]) -> u32 {
    words.iter().fold(0, |hash, word| {
        let product = (hash ^ word).wrapping_mul(0x9e37_79b1);
        product ^ product >> 15
    })
}
