//! The one redactor for all stored text.
//!
//! It runs in the hook, so a rule's pattern is compiled only once its needle has been seen.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::{Captures, Regex};
use serde_json::{Map, Value};

pub const REDACTED: &str = "[REDACTED]";

struct Rule {
    /// In lower case. The pattern cannot match a text that holds none of these.
    needles: &'static [&'static str],
    /// The secret is the group `s`, or else the whole match.
    pattern: &'static str,
    /// Tells a secret from ordinary text of the same shape.
    confirm: fn(&Captures) -> bool,
    /// Texts with a secret, which stands between « and ».
    #[cfg_attr(not(test), expect(dead_code))]
    hides: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    keeps: &'static [&'static str],
}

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
const CREDENTIAL_NEEDLES: &[&str] = &[
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "auth",
    "cookie",
    "key",
    "connection",
    "bearer",
    "jwt",
    "_pat",
    "dsn",
    "otp",
];

macro_rules! value {
    () => {
        r#"(?<s>\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'`=][^\s"'`]*|["'][^\s]+)"#
    };
}

const RULES: [Rule; 11] = [
    Rule {
        needles: &["private key"],
        pattern: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z0-9 ]+-----|\z)",
        confirm: always,
        hides: &[
            "«-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----» then",
            "cut off: «-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNz»",
        ],
        keeps: &["load the private key from disk", "-----BEGIN PUBLIC KEY-----"],
    },
    Rule {
        needles: &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "xapp-",
            "_live_",
            "_test_",
            "whsec_",
            "akia",
            "asia",
            "aiza",
            "ya29.",
            "gocspx-",
            "npm_",
            "pypi-",
            "hf_",
            "sg.",
            "dop_v1_",
            "shpat_",
            "hvs.",
            "lin_api_",
            "gsk_",
            "age-secret-key",
        ],
        pattern: concat!(
            r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}",
            r"|(?:xox[a-z]|xapp)-[\w-]{10,}|[sr]k_(?:live|test)_[A-Za-z0-9]{10,}",
            r"|whsec_[A-Za-z0-9+/]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}",
            r"|GOCSPX-[\w-]{20,}|(?:npm|hf|dop_v1|shpat|lin_api|gsk)_[A-Za-z0-9]{30,}",
            r"|pypi-Ag[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{20,}|AGE-SECRET-KEY-\w{20,})",
        ),
        confirm: always,
        hides: &[
            concat!("use «ghp", "_0123456789abcdefghijABCDEFGHIJ012345» here"),
            concat!("«AKIA", "0123456789ABCDEF»"),
            concat!("«xoxb", "-1234-5678-abcdefABCDEF»"),
            concat!("«sk", "_live_0123456789abcdefABCD»"),
        ],
        keeps: &["tests/task_test_runner.py", "Asia/Kolkata", "npm_config_cache"],
    },
    Rule {
        needles: &["sk-"],
        pattern: r"(?:^|[^\w/.-])(?<s>sk-[\w-]{20,})",
        confirm: |found| {
            secret(found).split('-').any(|part| part.len() >= 16 || looks_random(part))
        },
        hides: &[concat!("key «sk", "-ant-api03-0123456789abcdefABCDEF»")],
        keeps: &["a risk-based-approach-to-the-migration", "sk-learn-compatible-estimator-api"],
    },
    Rule {
        needles: &["eyj"],
        pattern: r"\beyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
        confirm: always,
        hides: &["got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» back"],
        keeps: &["JWTs start with eyJ"],
    },
    Rule {
        needles: &["hooks.slack.com", "/api/webhooks/"],
        pattern: r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?<s>[\w/-]{16,})",
        confirm: always,
        hides: &["https://hooks.slack.com/services/«T000/B000/abcdefghijkl»"],
        keeps: &["src/api/webhooks/stripe_handler.py"],
    },
    Rule {
        needles: &["://"],
        pattern: r"://[^\s/:@]*:(?<s>[^\s/]+|[^\s/0-9][^\s@]*)@",
        confirm: |found| !is_reference(secret(found)),
        hides: &["pg://me:«hunter2»@db/app", "redis://:«p@ss»@cache:6379", "amqp://u:«a/b»@mq"],
        keeps: &["pg://db:5432", "http://localhost:4873/@scope/pkg", "pg://me:${PASSWORD}@db"],
    },
    Rule {
        needles: &["authorization", "bearer", "cookie"],
        pattern: concat!(
            r#"(?i)(?:(?<header>authorization|cookie)\\?["']?\s*[:=]\s*\\?["']?"#,
            r#"(?:(?:bearer|basic|token|digest|negotiate|apikey) +)?|\bbearer +)"#,
            r#"(?<s>[^\s"'`\\,;)]+(?:; ?[\w.-]+=[^\s"'`\\,;)]*)*)"#,
        ),
        confirm: |found| {
            let value = secret(found);
            let after_scheme = found.name("header").is_some() && found[0].contains(" ");
            let could_be_opaque =
                found.name("header").is_some() && (!after_scheme || value.len() >= 16);
            !is_reference(value) && (looks_random(value) || (could_be_opaque && value.len() >= 12))
        },
        hides: &[
            "curl -H 'Authorization: Bearer «abc123def»' x",
            "\"Authorization\": \"Basic «dXNlcjpwYXNz»\"",
            "Cookie: «sid=a81f0c; theme=dark»",
            "authorization: token «abcdefghijklmnopqrs»",
        ],
        keeps: &[
            "send Authorization: Bearer rather than X-API-Key",
            "the new Authorization: Bearer header pattern",
            "switch to Bearer authentication",
            "emits Authorization: Bearer.",
            "Authorization: Bearer $TOKEN",
            "Authorization: Bearer <token>",
        ],
    },
    Rule {
        needles: CREDENTIAL_NEEDLES,
        pattern: concat!(
            r#"(?<name>[A-Za-z_][\w.-]*)\\?["']?(?<sign>[ \t]*(?::=|=>|[:=])[ \t]*)"#,
            value!()
        ),
        confirm: is_secret_assignment,
        hides: &[
            "API_KEY=«abc» make run",
            "export DB_PASSWORD=«\"two words\"»",
            "PGPASSWORD=«letmein» psql",
            "STRIPE_KEY=«abcdef»",
            "{\"clientSecret\": «\"plain\"»}",
            "password: «hunter2»",
            "password = «hunter2»",
            "X-API-Key: «9f8e7d6c5b»",
            "https://x.test/a?page=2&access_token=«abc123»",
            "--env=TOKEN=«abc»",
        ],
        keeps: &[
            "use the token-based auth pattern",
            "the token: it expires too soon",
            "max_tokens=4096 and tokens_in=12",
            "token = get_token()",
            "auth = BearerTokenAuth",
            "api_key=os.environ[name]",
            "TOKEN=$GITHUB_TOKEN",
            "src/auth.py:12 and auth::token::refresh",
            "if token == other",
            "sort key=name, PRIMARY_KEY=id",
            "PWD=/home/dev",
        ],
    },
    Rule {
        needles: &["--"],
        pattern: concat!(r"(?:^|\s)--(?<name>[\w-]+) +", value!()),
        confirm: |found| {
            let value = secret(found);
            is_credential_name(&found["name"])
                && !found["name"].starts_with("no-")
                && !is_reference(value)
                && !value.starts_with(['-', '|', '&', '>'])
                && !["flag", "option", "argument", "is", "and", "or", "to", "in"].contains(&value)
        },
        hides: &["mysql --password «hunter2» app", "deploy --force --api-key «'a b'»"],
        keeps: &[
            "docker login --password-stdin",
            "add a --password flag",
            "psql --no-password app",
        ],
    },
    Rule {
        needles: &["curl", "mysql", "sshpass", "docker login", "redis-cli"],
        pattern: concat!(
            r"(?:\bcurl\b[^\n|;]*? (?:-u|--user)[ =]?['\x22]?[^\s:]+:|\bmysql\w*\b[^\n|;]*? -p",
            r"|\b(?:sshpass|docker login\b[^\n|;]*?) -p ?|\bredis-cli\b[^\n|;]*? -a )",
            value!(),
        ),
        confirm: |found| !is_reference(secret(found)),
        hides: &[
            "curl -s -u me:«hunter2» x",
            "mysql -u root -p«hunter2» app",
            "sshpass -p «pw» ssh x",
        ],
        keeps: &["mysql -u root -p app", "curl -s x | sort -u", "mkdir -p mysql"],
    },
    Rule {
        needles: &["@"],
        pattern: r"(?<before>/)?(?<s>[\w.+-]+@(?:[A-Za-z0-9-]+\.)+(?<end>[A-Za-z]{2,}))\b(?<after>:\S)?",
        confirm: |found| {
            let is_file =
                ["png", "jpg", "jpeg", "webp", "gif", "svg", "js", "ts", "patch", "service"];
            found.name("before").is_none()
                && found.name("after").is_none()
                && !is_file.contains(&&found["end"])
        },
        hides: &["git config user.email «dev@example.test»"],
        keeps: &[
            "git@github.com:acme/app.git",
            "icon@2x.png",
            "npm i react@18.2.0",
            "ssh://git@x.test/a",
        ],
    },
];

static COMPILED: [OnceLock<Option<Regex>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

fn always(_: &Captures) -> bool {
    true
}

fn secret<'t>(found: &Captures<'t>) -> &'t str {
    found.name("s").map_or("", |secret| secret.as_str())
}

/// Names where a secret is kept, or stands in for one, without being one.
fn is_reference(value: &str) -> bool {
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
fn looks_random(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']);
    let capitals = value.chars().skip(1).filter(char::is_ascii_uppercase).count();
    let is_mixed =
        value.contains(char::is_lowercase) && capitals >= 3 && capitals * 4 >= value.len();
    let has_symbol =
        value.contains(|letter: char| letter.is_ascii_digit() || "!@#$%^&*+=".contains(letter));
    value.len() >= 6 && (has_symbol || is_mixed)
}

fn is_secret_assignment(found: &Captures) -> bool {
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
pub fn is_credential_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let lower = lower.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    let joined: String = lower.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let last_word = lower.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or("");
    CREDENTIAL_ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || CREDENTIAL_WORDS.contains(&last_word)
}

#[derive(Default)]
pub struct Redactor {
    user_patterns: Vec<Regex>,
}

impl Redactor {
    pub(crate) fn new(user_patterns: Vec<Regex>) -> Self {
        Self { user_patterns }
    }

    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        // All rules see the original text, so that one's replacement cannot hide another's match.
        let mut secrets: Vec<Range<usize>> = Vec::new();
        let lower = text.to_ascii_lowercase();
        for (rule, compiled) in RULES.iter().zip(&COMPILED) {
            if rule.needles.iter().any(|needle| lower.contains(needle))
                && let Some(regex) = compiled.get_or_init(|| Regex::new(rule.pattern).ok())
            {
                rule.find(regex, text, &mut secrets);
            }
        }
        let custom = self.user_patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        secrets.extend(custom.map(|found| found.range()).filter(|range| !range.is_empty()));
        if secrets.is_empty() {
            return text.into();
        }
        secrets.sort_by_key(|range| range.start);
        let (mut redacted, mut copied) = (String::new(), 0);
        for range in secrets {
            if range.start >= copied {
                redacted.extend([&text[copied..range.start], REDACTED]);
            }
            copied = copied.max(range.end);
        }
        (redacted + &text[copied..]).into()
    }

    /// A redacted start of `text`. It is cut after redaction, since half a secret has no shape.
    pub fn excerpt(&self, text: &str, max_chars: usize) -> String {
        let enough = &text[..text.floor_char_boundary(max_chars * 4 + 4096)];
        crate::text::excerpt(&self.redact(enough), max_chars).into_owned()
    }

    /// Hides credential fields at any depth, also in JSON that is held in a string.
    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::Object(object) => self.redact_object(object),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::String(text) => match crate::json::parse(text) {
                Ok(mut inner @ (Value::Object(_) | Value::Array(_) | Value::String(_))) => {
                    self.redact_json(&mut inner);
                    *text = inner.to_string();
                }
                _ => *text = self.redact(text).into_owned(),
            },
            _ => {}
        }
    }

    pub(crate) fn redact_object(&self, object: &mut Map<String, Value>) {
        let is_label =
            |key: &str| object.get(key).and_then(Value::as_str).is_some_and(is_credential_name);
        // Headers and variables also come as {"name": "API_KEY", "value": "..."}.
        let labels_a_credential = is_label("name") || is_label("key");
        for (key, mut value) in std::mem::take(object) {
            if is_credential_name(&key) || (labels_a_credential && key == "value") {
                value = REDACTED.into();
            } else {
                self.redact_json(&mut value);
            }
            object.insert(self.redact(&key).into_owned(), value);
        }
    }
}

impl Rule {
    fn find(&self, regex: &Regex, text: &str, secrets: &mut Vec<Range<usize>>) {
        let mut from = 0;
        while let Some(found) = regex.captures_at(text, from) {
            let Some(whole) = found.get(0) else { break };
            let secret = found.name("s").unwrap_or(whole).range();
            from = whole.end();
            if (self.confirm)(&found) {
                secrets.push(secret);
            } else if let Some(name) = found.name("name") {
                // An innocent value may hold a guilty one, as in `url=https://x/?token=abc`. Only
                // so much of it is searched again, or a long run of `a=` would take squared time.
                let looked_at = text.ceil_char_boundary(secret.end.saturating_sub(2048));
                from = name.end().max(looked_at);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn marked_secret(sample: &str) -> &str {
        sample.split(['«', '»']).nth(1).unwrap()
    }

    #[test]
    fn each_rule_hides_its_secrets_and_all_keep_ordinary_text() {
        let redactor = Redactor::default();
        for rule in &RULES {
            Regex::new(rule.pattern).unwrap();
            for sample in rule.hides {
                let expected = sample.replace(&format!("«{}»", marked_secret(sample)), REDACTED);
                assert_eq!(redactor.redact(&sample.replace(['«', '»'], "")), expected);
                assert_eq!(redactor.redact(&expected), expected, "redacting twice");
            }
            for sample in rule.keeps {
                assert_eq!(redactor.redact(sample), *sample);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_secret_is_hidden_whatever_surrounds_it(
            before in "\\PC{0,60}",
            after in "\\PC{0,60}",
            sample in proptest::sample::select(RULES.iter().flat_map(|rule| rule.hides).collect::<Vec<_>>()),
        ) {
            let plain = sample.replace(['«', '»'], "");
            let text = format!("{before}\n{plain}\n{after}");
            let redacted = Redactor::default().redact(&text);
            prop_assert!(redacted.contains(REDACTED) && !redacted.contains(&plain), "{redacted}");
        }

        #[test]
        fn mutated_samples_never_panic_and_lose_only_what_is_marked(
            sample in proptest::sample::select(RULES.iter().flat_map(|rule| [rule.hides, rule.keeps].concat()).collect::<Vec<_>>()),
            place in any::<proptest::sample::Index>(),
            noise in any::<String>(),
        ) {
            let mut text = sample.to_owned();
            text.insert_str(text.floor_char_boundary(place.index(text.len())), &noise);
            let mut rest = text.as_str();
            for kept in Redactor::default().redact(&text).split(REDACTED) {
                rest = rest.split_once(kept).expect("kept text comes from the input, in order").1;
            }
        }

        #[test]
        fn commit_ids_and_paths_are_kept(id in "[0-9a-f]{40}", path in "([a-z_]{1,9}/){1,4}(token|secret|auth|key)\\.[a-z]{2}") {
            let text = format!("commit {id} changed {path}:12");
            prop_assert_eq!(Redactor::default().redact(&text), text.as_str());
        }
    }
}
