use anyhow::Result;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(tracer completions bash)")]
pub struct Args {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

pub fn run(mut command_line: clap::Command, args: &Args) -> Result<()> {
    // Not straight to stdout, where a closed pipe would make the generator panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "tracer", &mut script);
    Ok(crate::ui::raw(&String::from_utf8_lossy(&script))?)
}
