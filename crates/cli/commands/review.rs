use anyhow::Result;
use tracer_insight::{Freshness, review};
use tracer_render::review::{markdown, terminal};
use tracer_store::Workspace;

use crate::records;
use crate::{failure, ui};

/// Lay a branch's change out by decision, with what nothing explains first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tracer review\n  tracer review origin/main..HEAD --format markdown\n  tracer review --check --min-explained 80"
)]
pub struct Args {
    /// What to compare. Without ..HEAD, uncommitted and untracked work is included
    /// [default: origin/HEAD, or main or master]
    #[arg(value_name = "BASE[..HEAD]")]
    range: Option<String>,
    /// Include the changed lines
    #[arg(long)]
    diff: bool,
    /// Markdown is a comment for a pull request, and HTML one self-contained page
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Terminal)]
    format: Format,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Exit 1 if a change is unexplained, or a finding is a warning or worse
    #[arg(long)]
    check: bool,
    /// Check, and let this share of explained lines pass
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_explained: Option<f64>,
    /// Check, and count lines that are declared only as unexplained
    #[arg(long)]
    require_observed: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Markdown,
    Html,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("give a number from 0 to 100")
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let archive = records::open(workspace, Freshness::Quick)?;
    let with_diff = args.diff || args.format == Format::Html;
    let review = review::review(&archive, args.range.as_deref(), with_diff)?;
    ui::warn_unreadable(&archive.unreadable_images());
    let shown = match args.format {
        _ if args.json => ui::json(&review),
        Format::Terminal => ui::show(|page| terminal::write(page, &review)),
        Format::Html => ui::raw(&tracer_render::html::review_page(&review)),
        Format::Markdown => ui::raw(&markdown::comment(&review)),
    };
    let is_checked = args.check || args.min_explained.is_some() || args.require_observed;
    failure::checked(
        shown,
        is_checked
            && review.fails_check(args.min_explained.unwrap_or(100.0), args.require_observed),
    )
}
