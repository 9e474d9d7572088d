//! How Copilot CLI tells the model what has become of a command: in a last line such as
//! `<shellId: 3 completed with exit code 1>`.

pub(super) struct Status<'a> {
    /// Copilot's number for the shell that it ran in.
    pub shell: Option<&'a str>,
    /// `None` while it runs.
    pub ok: Option<bool>,
}

pub(super) fn status(told: &str) -> Option<Status<'_>> {
    let line = told.trim_end().strip_suffix('>')?.rsplit_once('<')?.1;
    let shell = line.split_once("shellId: ").and_then(|(_, rest)| rest.split(' ').next());
    let code = line.rsplit_once("exit code ").and_then(|(_, code)| code.parse::<i64>().ok());
    (shell.is_some() || code.is_some()).then_some(Status { shell, ok: code.map(|code| code == 0) })
}
