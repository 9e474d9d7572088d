//! Tells a secret from ordinary text of the same shape.

use regex_lite::Captures;

pub(super) const REDACTED: &str = "[REDACTED]";

/// Endings of names that hold credentials, in lower case and without separators.
const CREDENTIAL_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "cookies",
    "apikey",
    "apikeys",
    "accesskey",
    "accountkey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "sessionkey",
    "authkey",
    "licensekey",
    "clientkey",
    "sshkey",
    "secretkeybase",
    "connectionstring",
    "bearer",
    "jwt",
];
/// Too short to be recognised inside a word: `bypass`, `oauth`.
const CREDENTIAL_WORDS: &[&str] = &["pass", "pwd", "auth", "pat", "dsn", "otp"];
/// After a credential's name these say which one it is, where `_url` or `_length` would make it
/// the name of something else.
const QUALIFIERS: &str = "prod production live staging stage dev development test testing qa ci local sandbox \
                          preview value plain raw b64 base64 hex old new next current previous backup primary \
                          secondary admin root read write ro rw eu us v";
/// Words with digits that are no secrets.
const STANDARDS: &[&str] =
    &["jwt", "oauth2", "ed25519", "sha256", "sha512", "base64", "argon2", "argon2id", "pbkdf2"];

pub(super) fn always(_: &Captures) -> bool {
    true
}

pub(super) fn secret<'t>(found: &Captures<'t>) -> &'t str {
    found.name("s").map_or("", |secret| secret.as_str())
}

/// Names where a secret is kept, or stands in for one, without being one.
pub(super) fn is_reference(value: &str) -> bool {
    let value = value.trim_matches(['"', '\'', '\\']);
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.starts_with("env:")
            || !name.contains(char::is_lowercase)
    });
    is_variable
        || value.starts_with(REDACTED)
        || (value.starts_with(['<', '{']) && value.contains(['>', '}']))
        || value.chars().all(|letter| matches!(letter, '*' | '.' | ',' | ')'))
        || ["true", "false", "null", "None", "nil"]
            .contains(&value.trim_end_matches([',', '.', ')']))
}

/// Unlike a word or an identifier: it has digits or symbols, or changes case too often.
pub(super) fn looks_random(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']);
    let capitals = value.chars().skip(1).filter(char::is_ascii_uppercase).count();
    let is_mixed =
        value.contains(char::is_lowercase) && capitals >= 3 && capitals * 4 >= value.len();
    let has_symbol =
        value.contains(|letter: char| letter.is_ascii_digit() || "!@#$%^&*+=".contains(letter));
    let is_standard = value.split('/').all(|word| STANDARDS.contains(&&*word.to_lowercase()));
    value.len() >= 6 && (has_symbol || is_mixed) && !is_standard
}

pub(super) fn is_version(text: &str) -> bool {
    text.split('.').take(2).all(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// With only a space between a name and its value, prose is the likelier, so more is asked.
pub(super) fn is_secret_after_name(found: &Captures) -> bool {
    let (name, value) = (found["name"].to_lowercase(), secret(found));
    let is_named =
        is_credential_name(&name) || name.ends_with("storepass") || name == "identified by";
    let bare = value.trim_matches(['"', '\'']).trim_end_matches(['.', ',', ')']);
    let is_file = bare.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 4);
    let is_opaque = bare.len() >= 8 && bare.contains(|letter: char| letter.is_ascii_digit());
    is_named && is_opaque && looks_random(bare) && !is_file && !is_reference(value)
}

pub(super) fn is_secret_assignment(found: &Captures) -> bool {
    let (name, sign, value) = (&found["name"], &found["sign"], secret(found));
    let is_variable = !name.contains(char::is_lowercase);
    let is_key_variable = is_variable
        && name.ends_with("_KEY")
        && !["PRIMARY", "FOREIGN", "SORT", "CACHE", "PARTITION", "PUBLIC"]
            .iter()
            .any(|kind| name.contains(kind));
    // Headers have a rule of their own, which knows that a scheme comes before the secret.
    let is_header = name.to_lowercase().ends_with("authorization");
    if !(is_credential_name(name) || is_key_variable)
        || name == "PWD"
        || (name == "pass" && value.len() < 4)
        || ["include", "omit", "same-origin"].contains(&value.trim_matches(['"', '\'']))
        || is_header
        || is_reference(value)
    {
        return false;
    }
    let is_quoted = value.starts_with(['"', '\'', '\\']);
    let is_code = value.starts_with(':')
        || ["self.", "this.", "process.env.", "settings.", "config."]
            .iter()
            .any(|start| value.starts_with(start))
        || (value.split_once(['(', '[']).is_some_and(|(callee, _)| !looks_random(callee))
            && (value.contains([')', ']']) || value.ends_with(['(', '['])));
    // After a bare `=` comes a value. After `: ` or ` = `, prose and code are as likely.
    let is_value = sign == "=" || (is_variable && sign.contains('=')) || looks_random(value);
    is_quoted || (is_value && !is_code)
}

/// Whether a field, variable or flag of this name holds a credential, in any case and spelling.
pub(crate) fn is_credential_name(name: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let mut words: Vec<&str> = spaced.split(|letter: char| !letter.is_alphabetic()).collect();
    let is_idle = |word: &mut &str| {
        word.is_empty() || QUALIFIERS.split(' ').any(|qualifier| qualifier == *word)
    };
    let mut is_qualified = false;
    while let Some(word) = words.pop_if(is_idle) {
        is_qualified |= !word.is_empty();
    }
    let joined = words.concat();
    CREDENTIAL_ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || (!is_qualified && words.last().is_some_and(|last| CREDENTIAL_WORDS.contains(last)))
}
