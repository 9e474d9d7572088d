//! The JSON routes. One table gives both the router and the OpenAPI document.

use std::collections::HashMap;

use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tracer_insight::audit::Audit;
use tracer_insight::why::Question;
use tracer_insight::{
    Archive, Error, Filter, Freshness, PassageFilter, Result, Timeline, location, search, select,
    source, timelines,
};
use tracer_insight::{listing, review, stats, why};
use tracer_model::kinds::State;
use tracer_model::{RepoPath, StepIndex, Timestamp, paths};
use tracer_store::Workspace;

const PAGE: usize = 50;

pub(super) struct Route {
    pub path: &'static str,
    pub summary: &'static str,
    /// Each with its description.
    pub parameters: &'static [(&'static str, &'static str)],
    answer: fn(&Archive, &Given) -> Result<Value>,
}

const SINCE: (&str, &str) = ("since", "An age such as 7d, or a date");
const FILE: (&str, &str) = ("file", "A file or a folder, from the workspace's root");
const LIMIT: (&str, &str) = ("limit", "The most to return");
const FILTERS: &[(&str, &str)] = &[
    SINCE,
    ("outcome", "completed, partial, aborted, open or untraced"),
    FILE,
    LIMIT,
    ("offset", "How many to skip"),
];
const SESSION: (&str, &str) = ("session", "An id, a unique prefix, or latest");

pub(super) const ROUTES: &[Route] = &[
    Route {
        path: "/sessions",
        summary: "The sessions, as `tracer ls --json`",
        parameters: FILTERS,
        answer: sessions,
    },
    Route {
        path: "/api/sessions",
        summary: "A page of 50 sessions, each with its findings",
        parameters: FILTERS,
        answer: overview,
    },
    Route {
        path: "/api/sessions/{session}",
        summary: "One session's timeline: its steps, the observed actions and the findings",
        parameters: &[
            SESSION,
            ("version", "From an earlier answer. While it is current, the answer is null"),
        ],
        answer: session,
    },
    Route {
        path: "/api/sessions/{session}/audit",
        summary: "As `tracer audit --json`",
        parameters: &[SESSION],
        answer: audit,
    },
    Route {
        path: "/api/sessions/{session}/surviving",
        summary: "The lines that the session wrote and that are still there",
        parameters: &[SESSION, ("step", "Only those of the step at this place, counted from 0")],
        answer: surviving,
    },
    Route {
        path: "/api/why",
        summary: "As `tracer why --json`, with the file's text in `lines`",
        parameters: &[
            ("path", "PATH, PATH:LINE or PATH:FROM-TO, from the workspace's root"),
            ("rev", "A commit"),
        ],
        answer: why,
    },
    Route {
        path: "/api/search",
        summary: "As `tracer search --json`, with each text cut at its matches in `parts`",
        parameters: &[
            ("q", "The words to look for"),
            FILE,
            ("type", "A step's type, task or prompt"),
            SINCE,
            LIMIT,
        ],
        answer: find,
    },
    Route {
        path: "/api/review",
        summary: "As `tracer review --diff --json`",
        parameters: &[("range", "BASE or BASE..HEAD")],
        answer: review,
    },
    Route {
        path: "/api/stats",
        summary: "As `tracer stats --json`",
        parameters: &[SINCE],
        answer: stats,
    },
];

/// The parameters of a request. An empty one counts as absent.
struct Given(HashMap<String, String>);

impl Given {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|text| !text.is_empty())
    }

    fn parsed<T, E: ToString>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.text(name)
            .map(parse)
            .transpose()
            .map_err(|problem| Error::question(format!("{name} is not valid"), problem.to_string()))
    }

    fn filter(&self, limit: Option<usize>) -> Result<Filter> {
        Ok(Filter {
            since: self.parsed("since", Timestamp::parse_when)?,
            state: self.parsed("outcome", State::parse_filter)?,
            file: self.text("file").map(|file| paths::tidy(file).into()),
            limit: self.parsed("limit", str::parse)?.or(limit),
            offset: self.parsed("offset", str::parse)?.unwrap_or(0),
        })
    }

    /// Never by a path, as a command line may name a session.
    fn timeline(&self, archive: &Archive) -> Result<Timeline> {
        timelines::of(
            archive,
            &select::in_store(archive, self.text("session").unwrap_or_default())?,
        )
    }
}

pub(super) fn routes(workspace: Workspace) -> Router {
    type Parameters = HashMap<String, String>;
    ROUTES.iter().fold(Router::new(), |router, route| {
        let workspace = workspace.clone();
        let handle = async move |in_path: Option<Path<Parameters>>,
                                 Query(mut given): Query<Parameters>| {
            given.extend(in_path.into_iter().flat_map(|Path(in_path)| in_path));
            tokio::task::spawn_blocking(move || respond(route, &workspace, &Given(given)))
                .await
                .unwrap_or_else(|_| {
                    super::refusal(StatusCode::INTERNAL_SERVER_ERROR, "tracer hit a bug", None)
                })
        };
        router.route(route.path, get(handle))
    })
}

fn respond(route: &Route, workspace: &Workspace, given: &Given) -> Response {
    let freshness = if route.path == "/sessions" { Freshness::Full } else { Freshness::Quick };
    match Archive::open(workspace, freshness).and_then(|archive| (route.answer)(&archive, given)) {
        Ok(answer) => Json(answer).into_response(),
        Err(error) => {
            let status = match &error {
                Error::Question { .. } if given.text("session").is_some() => StatusCode::NOT_FOUND,
                Error::Question { .. }
                | Error::Git(
                    tracer_git::Error::UnknownRevision(_) | tracer_git::Error::NoRepository,
                ) => StatusCode::BAD_REQUEST,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            super::refusal(status, &error.to_string(), error.hint())
        }
    }
}

fn audited(archive: &Archive, timeline: &Timeline) -> Audit {
    Audit::new(timeline, &archive.settings)
}

fn sessions(archive: &Archive, given: &Given) -> Result<Value> {
    Ok(json!(listing::list(archive, &given.filter(None)?)?))
}

fn overview(archive: &Archive, given: &Given) -> Result<Value> {
    let listing = listing::list(archive, &given.filter(Some(PAGE))?)?;
    let mut answer = json!(listing);
    for (place, summary) in listing.sessions.iter().enumerate() {
        let findings = timelines::by_id(archive, &summary.session_id)?
            .map(|timeline| audited(archive, &timeline).findings);
        answer["sessions"][place]["findings"] = json!(findings.unwrap_or_default());
    }
    Ok(answer)
}

fn session(archive: &Archive, given: &Given) -> Result<Value> {
    // Taken before the files are read, so that no change falls between the two.
    let version = timelines::version(archive, &given.text("session").unwrap_or_default().into())?;
    if given.text("version") == Some(&version) && version != "0" {
        return Ok(Value::Null);
    }
    let timeline = given.timeline(archive)?;
    let mut answer = tracer_render::json::session(&timeline, &audited(archive, &timeline), true);
    answer["version"] = version.into();
    Ok(answer)
}

fn audit(archive: &Archive, given: &Given) -> Result<Value> {
    Ok(json!(audited(archive, &given.timeline(archive)?)))
}

fn surviving(archive: &Archive, given: &Given) -> Result<Value> {
    Ok(
        json!({ "surviving": source::surviving(archive, &given.timeline(archive)?, given.parsed("step", str::parse)?.map(StepIndex::new))? }),
    )
}

fn why(archive: &Archive, given: &Given) -> Result<Value> {
    let location = given.text("path").ok_or_else(|| {
        Error::question("path is missing", "name a file, from the workspace's root")
    })?;
    let (path, lines) = location::split(location, |path| {
        RepoPath::from(paths::tidy(path)).is_inside()
            && archive.workspace.root().join(path).exists()
    })?;
    let path = RepoPath::from(path.trim_start_matches("./"));
    if source::showable(archive, &[&path])?.is_empty() {
        let hint =
            "only files in the work tree are, and none that git ignores or that holds secrets";
        return Err(Error::question(format!("{path} is not served"), hint));
    }
    let question = Question {
        path,
        lines,
        revision: given.text("rev").map(Into::into),
        without_commits: false,
    };
    let explanation = why::explain(archive, &question)?;
    let mut answer = json!(explanation);
    answer["lines"] = explanation.lines.into();
    Ok(answer)
}

fn find(archive: &Archive, given: &Given) -> Result<Value> {
    let Filter { since, file, limit, .. } = given.filter(Some(PAGE))?;
    let text = given.text("q").unwrap_or_default();
    let results = search::search(
        archive,
        &search::Query {
            text: text.into(),
            filter: PassageFilter { file, kind: given.text("type").map(Into::into), since },
            limit,
            any_term: false,
        },
    )?;
    let mut answer = json!(results);
    for (place, hit) in results.matches.iter().enumerate() {
        let found = search::highlights(&hit.passage.text, text)
            .into_iter()
            .flat_map(|found| [found.start, found.end]);
        let cuts: Vec<usize> =
            [0].into_iter().chain(found).chain([hit.passage.text.len()]).collect();
        answer["matches"][place]["parts"] =
            cuts.windows(2).map(|part| &hit.passage.text[part[0]..part[1]]).collect();
    }
    Ok(answer)
}

fn stats(archive: &Archive, given: &Given) -> Result<Value> {
    Ok(json!(stats::stats(archive, given.parsed("since", Timestamp::parse_when)?)?))
}

fn review(archive: &Archive, given: &Given) -> Result<Value> {
    Ok(json!(review::review(archive, given.text("range"), true)?))
}
