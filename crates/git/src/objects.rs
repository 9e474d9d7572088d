//! Reads many files out of commits through one git process, which starts on first use.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::Git;
use crate::output::{is_object_id, object_header};

pub struct Objects {
    git: Git,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl Git {
    pub fn objects(&self) -> Objects {
        Objects { git: self.clone(), process: None }
    }
}

impl Objects {
    /// The bytes of a file in a commit. `None` if either is unknown, or the file is past `max_size`.
    pub fn file(&mut self, commit: &str, path: &str, max_size: u64) -> Option<Vec<u8>> {
        self.object(commit, &format!(":./{path}"), "blob", max_size)
    }

    pub fn blob(&mut self, id: &str, max_size: u64) -> Option<Vec<u8>> {
        self.object(id, "", "blob", max_size)
    }

    /// False for a commit that was pruned, or that is in another clone only.
    pub fn has(&mut self, commit: &str) -> bool {
        self.object(commit, "", "commit", u64::MAX).is_some()
    }

    fn object(&mut self, commit: &str, suffix: &str, kind: &str, max_size: u64) -> Option<Vec<u8>> {
        // The protocol is one name a line.
        if suffix.contains(['\n', '\r']) || !is_object_id(commit) {
            return None;
        }
        if self.process.is_none() {
            let mut command = self.git.command();
            command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut child = command.stderr(Stdio::null()).spawn().ok()?;
            self.process = child.stdout.take().map(|output| (child, BufReader::new(output)));
        }
        let (child, output) = self.process.as_mut()?;
        child.stdin.as_mut()?.write_all(format!("{commit}{suffix}\n").as_bytes()).ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        let (found, size) = object_header(&header)?;
        let mut body = output.take(size.saturating_add(1));
        if size > max_size || found != kind {
            io::copy(&mut body, &mut io::sink()).ok()?;
            return None;
        }
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).ok()?;
        bytes.pop();
        Some(bytes)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        if let Some((mut child, output)) = self.process.take() {
            drop(output);
            let _ = child.wait();
        }
    }
}
