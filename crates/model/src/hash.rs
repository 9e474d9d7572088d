/// A hash that is the same in every release and on every platform, so it may be stored.
pub fn stable_hash(parts: &[&[u8]]) -> u64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed))
}
