//! On Windows, a host may pass its payload through a code page, which garbles all but ASCII. The
//! files on the disk are right.

/// The text that `garbled` was, if it is UTF-8 that has been read as Windows-1252.
pub(crate) fn mended(garbled: &str) -> Option<String> {
    let (bytes, _, has_other_letters) =
        encoding_rs::WINDOWS_1252.encode(Some(garbled).filter(|it| !it.is_ascii())?);
    String::from_utf8(bytes.into_owned()).ok().filter(|_| !has_other_letters)
}

/// Whether two texts differ in nothing but what a code page may have garbled or turned into `?`.
pub(crate) fn may_be_same(sent: &[u8], on_disk: &[u8]) -> bool {
    let is_safe = |byte: &&u8| byte.is_ascii() && **byte != b'?';
    sent.iter().filter(is_safe).eq(on_disk.iter().filter(is_safe))
}
