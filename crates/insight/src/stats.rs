//! Questions across sessions. Every figure comes with the count that it rests on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use tracer_model::mark::Mark;
use tracer_model::{RepoPath, SessionId, Timestamp};

use crate::archive::Archive;
use crate::audit::{Audit, FindingKind};
use crate::authorship::{Accounts, LineCounts, Share};
use crate::error::Result;
use crate::spending::{Spending, Spent};
use crate::survey;
use crate::timeline::Timeline;

const TOP: usize = 10;
/// A session that changes more files than this says nothing about which belong together.
const LARGEST_FOR_PAIRS: usize = 50;
/// With fewer marked or unmarked sessions than this, their shares are not worth comparing.
pub const ENOUGH_SESSIONS: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileCount {
    pub path: RepoPath,
    pub sessions: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PairCount {
    pub paths: [RepoPath; 2],
    pub sessions: usize,
}

/// The sessions of one model, one week or one author. A sum is null where none of them has the figure.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Group {
    pub name: String,
    pub sessions: usize,
    pub outcomes: BTreeMap<String, usize>,
    pub tokens: Option<u64>,
    /// How many sessions the tokens are from, and in how many of those a hook measured them.
    pub with_tokens: usize,
    pub measured: usize,
    pub cost_usd: Option<f64>,
    pub with_cost: usize,
    /// The lines that they wrote, and those of them that are still there.
    pub lines_written: usize,
    pub lines: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KindCount {
    pub kind: FindingKind,
    pub findings: usize,
    /// The marked and the unmarked sessions that have at least one.
    pub marked: usize,
    pub unmarked: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SessionMark {
    pub session_id: SessionId,
    #[serde(flatten)]
    pub mark: Mark,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "Figures")]
pub struct Stats {
    pub sessions: usize,
    /// Most kinds of finding need a hook to have seen the session.
    pub observed: usize,
    pub marked: usize,
    pub unmarked: usize,
    pub too_few_to_compare: bool,
    pub usage: Spending,
    /// Null if they were not counted.
    pub lines: Option<LineCounts>,
    /// By git's `user.name`.
    pub by_author: Vec<Group>,
    /// The latest first.
    pub marks: Vec<SessionMark>,
    pub files: Vec<FileCount>,
    pub changed_together: Vec<PairCount>,
    pub by_model: Vec<Group>,
    /// Each is named by its Monday, in UTC.
    pub by_week: Vec<Group>,
    pub findings: Vec<KindCount>,
}

#[derive(Default)]
struct Tally {
    stats: Stats,
    numbers: HashMap<RepoPath, usize>,
    /// For each file, the sessions that changed it, and for each session its files, by number.
    sessions_of: Vec<Vec<u32>>,
    files_of: Vec<Vec<u32>>,
    models: BTreeMap<String, Group>,
    weeks: BTreeMap<String, Group>,
    authors: BTreeMap<String, Group>,
    kinds: BTreeMap<&'static str, KindCount>,
}

pub fn stats(archive: &Archive, since: Option<Timestamp>, with_lines: bool) -> Result<Stats> {
    let (mut tally, accounts) = (Tally::default(), Accounts::of(archive, since, with_lines)?);
    tally.stats.usage = accounts.outside_sessions().clone();
    tally.stats.lines =
        accounts.total_lines().map(|total| LineCounts { total, ..LineCounts::default() });
    let ids = archive.index.started_since(since.unwrap_or(Timestamp::EARLIEST))?;
    for audited in survey::audited(archive, ids) {
        let (timeline, audit) = audited?;
        tally.add(&timeline, &audit);
        tally.add_share(&timeline, accounts.share_of(&timeline));
    }
    Ok(tally.finish())
}

fn monday(at: Timestamp) -> String {
    const DAY: i64 = 86_400_000_000;
    // 1970 began on a Thursday.
    let day = at.0.div_euclid(DAY);
    Timestamp((day - (day + 3).rem_euclid(7)) * DAY).date()
}

impl Tally {
    fn add(&mut self, timeline: &Timeline, audit: &Audit) {
        let session = &timeline.session;
        let is_marked = !session.marks.is_empty();
        self.stats.sessions += 1;
        self.stats.observed += usize::from(timeline.is_observed());
        self.stats.marked += usize::from(is_marked);
        let marks = session.marks.iter().cloned();
        self.stats
            .marks
            .extend(marks.map(|mark| SessionMark { session_id: session.id.clone(), mark }));

        let mut files = Vec::new();
        for path in timeline.changed_files() {
            let number = *self.numbers.entry(path.clone()).or_insert(self.sessions_of.len());
            self.sessions_of.resize_with(self.numbers.len(), Vec::new);
            self.sessions_of[number].push(self.files_of.len() as u32);
            files.push(number as u32);
        }
        self.files_of.push(if files.len() > LARGEST_FOR_PAIRS { Vec::new() } else { files });

        let mut seen = HashSet::new();
        for finding in &audit.findings {
            let count = self.kinds.entry(finding.kind.into()).or_insert(KindCount {
                kind: finding.kind,
                findings: 0,
                marked: 0,
                unmarked: 0,
            });
            count.findings += 1;
            *if is_marked { &mut count.marked } else { &mut count.unmarked } +=
                usize::from(seen.insert(finding.kind));
        }
    }

    fn add_share(&mut self, timeline: &Timeline, share: Share) {
        let (Share { author, spending, lines_written, lines_surviving }, header) =
            (share, timeline.session.header());
        let (usage, spent) = (&header.cursor_stats, spending.spent);
        self.stats.usage.spent += spent;
        self.stats.usage.unpriced_models.extend(spending.unpriced_models);
        if let Some((lines, surviving)) = self.stats.lines.as_mut().zip(lines_surviving) {
            (lines.agent, lines.written) = (lines.agent + surviving, lines.written + lines_written);
        }
        let named = [
            (&mut self.models, usage.model.clone()),
            (&mut self.weeks, header.started().map(monday)),
            (&mut self.authors, author),
        ];
        for (groups, name) in named.map(|(groups, name)| (groups, name.unwrap_or("unknown".into())))
        {
            let group = groups.entry(name.clone()).or_insert(Group { name, ..Group::default() });
            group.sessions += 1;
            *group.outcomes.entry(timeline.session.state().to_string()).or_default() += 1;
            group.lines_written += lines_written;
            group.lines = lines_surviving.map(|lines| lines + group.lines.unwrap_or(0));
            let mut sum = Spent { tokens: group.tokens.unwrap_or(0), cost_usd: group.cost_usd };
            sum += spent;
            (group.tokens, group.cost_usd) = (Some(sum.tokens).filter(|it| *it > 0), sum.cost_usd);
            group.with_tokens += usize::from(usage.tokens().is_some() || spent.tokens > 0);
            group.measured += usize::from(usage.is_measured("tokens_in"));
            group.with_cost +=
                usize::from(usage.cost_usd.or(spent.cost_usd).is_some_and(|cost| cost > 0.0));
        }
    }

    fn finish(mut self) -> Stats {
        self.stats.marks.sort_by_key(|marked| Reverse(marked.mark.at));
        let mut names = vec![""; self.numbers.len()];
        self.numbers.iter().for_each(|(name, number)| names[*number] = name);
        let mut files: Vec<_> = self
            .sessions_of
            .iter()
            .zip(&names)
            .map(|(sessions, name)| (Reverse(sessions.len()), *name))
            .collect();
        files.sort_unstable();
        // One file's partners at a time: a table of all pairs could outgrow memory.
        let mut pairs = BTreeSet::new();
        for (sessions, name) in
            self.sessions_of.iter().zip(&names).filter(|(sessions, _)| sessions.len() > 1)
        {
            let mut partners: HashMap<u32, usize> = HashMap::new();
            sessions
                .iter()
                .flat_map(|session| &self.files_of[*session as usize])
                .for_each(|other| *partners.entry(*other).or_default() += 1);
            for (other, count) in partners
                .into_iter()
                .filter(|(other, count)| *count > 1 && names[*other as usize] > *name)
            {
                pairs.insert((Reverse(count), [*name, names[other as usize]]));
                if pairs.len() > TOP {
                    pairs.pop_last();
                }
            }
        }
        let (mut by_model, mut findings) =
            (Vec::from_iter(self.models.into_values()), Vec::from_iter(self.kinds.into_values()));
        let mut by_author = Vec::from_iter(self.authors.into_values());
        [&mut by_model, &mut by_author]
            .into_iter()
            .for_each(|it| it.sort_by_key(|group| Reverse(group.sessions)));
        findings.sort_by_key(|count| Reverse(count.findings));
        let unmarked = self.stats.sessions - self.stats.marked;
        Stats {
            unmarked,
            too_few_to_compare: self.stats.marked.min(unmarked) < ENOUGH_SESSIONS,
            files: files
                .into_iter()
                .take(TOP)
                .map(|(count, path)| FileCount { path: path.into(), sessions: count.0 })
                .collect(),
            changed_together: pairs
                .into_iter()
                .map(|(count, paths)| PairCount { paths: paths.map(Into::into), sessions: count.0 })
                .collect(),
            by_model,
            by_author,
            by_week: self.weeks.into_values().collect(),
            findings,
            ..self.stats
        }
    }
}
