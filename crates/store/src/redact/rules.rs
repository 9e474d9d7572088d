//! The shapes of secrets. Each rule brings the examples that test it.

use regex_lite::Captures;

use super::judge::{
    always, is_credential_name, is_reference, is_secret_after_name, is_secret_assignment,
    is_version, looks_random, secret,
};

pub(super) struct Rule {
    /// In lower case. The pattern cannot match a text that holds none of these.
    pub needles: &'static [&'static str],
    /// The secret is the group `s`, or else the whole match.
    pub pattern: &'static str,
    /// Tells a secret from ordinary text of the same shape.
    pub confirm: fn(&Captures) -> bool,
    /// Texts with a secret, which stands between « and ».
    #[cfg_attr(not(test), expect(dead_code))]
    pub hides: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    pub keeps: &'static [&'static str],
}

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

pub(super) const RULES: [Rule; 13] = [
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
            "use Bearer JWT/OAuth2 tokens",
        ],
    },
    Rule {
        needles: CREDENTIAL_NEEDLES,
        pattern: concat!(
            r#"(?<name>[A-Za-z_][\w.-]*)\\?["'`]?(?:\]|\*\*|: ?(?:&?str|[sS]tring)\b)?"#,
            r"(?<sign>[ \t]*(?::=|=>|[:=])(?:\*\* )?[ \t]*)`?",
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
            "DB_PASSWORD_STAGING=«abc»",
            "apiKeyValue=«abc»",
            "os.environ[\"API_KEY\"] = «\"abc\"»",
            "const apiKey: string = «\"abc\"»",
            "**Password:** «Hunter2x»",
            "`API_KEY`: `«Hunter2x»`",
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
            "PASSWORD_MIN_LENGTH=12 TOKEN_URL=/oauth token_budget=9",
            "pass=3 fail=0",
            "credentials: \"include\" sends cookies",
            "private_key: Ed25519 rather than RSA",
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
        needles: &["pass", "secret", "key", "token", "identified by"],
        pattern: concat!(
            r"(?i)\b(?<name>api key|identified by|\w*(?:password|passphrase|storepass|secret|\wkey|\wtoken))",
            r#"(?:>| +(?:is |--body )?)(?<s>'[^'\s]+'|"[^"\s]+"|[^\s"'`<]+)"#,
        ),
        confirm: is_secret_after_name,
        hides: &[
            "aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG/bPxRfiCY»",
            "ALTER USER a WITH PASSWORD «'Hunter2x'»",
            "CREATE USER a IDENTIFIED BY «'Hunter2x'»",
            "the password is «Hunter2x»",
            "my api key is «9f8e7d6c5b4a3928»",
            "gh secret set API_KEY --body «Hunter2x»",
            "<password>«Hunter2x»</password>",
            "keytool -storepass «Hunter2x»",
        ],
        keeps: &[
            "the password is hashed with argon2id",
            "the API key src/v2/auth.py reads",
            "the cache key user123456",
            "the secret getSecretFromVault returns",
            "bypass step_001",
        ],
    },
    Rule {
        needles: &["--password-stdin"],
        pattern: concat!(r"\becho (?:-n )?", value!(), r" *\|[^\n|]*--password-stdin"),
        confirm: |found| !is_reference(secret(found)),
        hides: &["echo «hunter2» | docker login --password-stdin"],
        keeps: &["echo $TOKEN | docker login --password-stdin"],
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
                && !is_version(secret(found).rsplit('@').next().unwrap_or_default())
        },
        hides: &["git config user.email «dev@example.test»"],
        keeps: &[
            "git@github.com:acme/app.git",
            "icon@2x.png",
            "npm i react@18.2.0 pkg@1.0.0-beta.rc",
            "ssh://git@x.test/a",
        ],
    },
];
