//! The hash function of the tables in which the shader looks up ships and clusters.

/// Returns the hash of `words`. This must match `mix_hash` in `shaders/search/tables.wgsl`.
pub fn hash_of(words: &[u32]) -> u32 {
    words.iter().fold(0, |hash, word| {
        let product = (hash ^ word).wrapping_mul(0x9e37_79b1);
        product ^ product >> 15
    })
}
