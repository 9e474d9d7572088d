//! Reads many files out of commits through one git process, which starts on first use.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::error::{Error, Result};
use crate::output::{is_object_id, object_header};
use crate::run::Git;

pub struct Objects {
    git: Git,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

struct Object {
    id: String,
    bytes: Vec<u8>,
}

impl Git {
    pub fn objects(&self) -> Objects {
        Objects { git: self.clone(), process: None }
    }
}

impl Objects {
    /// Lets git start while the caller does other work. A failure shows at the first request.
    pub fn prepare(&mut self) {
        self.process = self.process.take().or_else(|| self.start().ok());
    }

    /// Lets git exit while the caller does other work. No request may follow.
    pub fn finish(&mut self) {
        self.process.iter_mut().for_each(|(child, _)| child.stdin = None);
    }

    /// The bytes of a file in a commit. `None` if either is unknown, or the file is past `max_size`.
    pub fn file(&mut self, commit: &str, path: &str, max_size: u64) -> Result<Option<Vec<u8>>> {
        self.object(commit, &format!(":./{path}"), "blob", max_size)
    }

    pub fn blob(&mut self, id: &str, max_size: u64) -> Result<Option<Vec<u8>>> {
        self.object(id, "", "blob", max_size)
    }

    /// False for a commit that was pruned, or that is in another clone only.
    pub fn has(&mut self, commit: &str) -> Result<bool> {
        Ok(self.commit(commit)?.is_some())
    }

    pub(crate) fn commit(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        self.object(id, "", "commit", u64::MAX)
    }

    /// The id of the commit that a branch, a tag or the like names. `None` also for a name of a
    /// kind that could make git give up, such as `@{upstream}`.
    pub fn resolve(&mut self, name: &str) -> Result<Option<String>> {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || "/._-~^".contains(letter));
        let found =
            is_plain.then(|| self.request(&format!("{name}^{{commit}}\n"), "commit", u64::MAX));
        Ok(found.transpose()?.flatten().map(|object| object.id))
    }

    fn object(
        &mut self,
        commit: &str,
        suffix: &str,
        kind: &str,
        max_size: u64,
    ) -> Result<Option<Vec<u8>>> {
        // The protocol is one name a line.
        if suffix.contains(['\n', '\r']) || !is_object_id(commit) {
            return Ok(None);
        }
        Ok(self.request(&format!("{commit}{suffix}\n"), kind, max_size)?.map(|object| object.bytes))
    }

    fn request(&mut self, request: &str, kind: &str, max_size: u64) -> Result<Option<Object>> {
        let (mut child, mut output) = self.process.take().map_or_else(|| self.start(), Ok)?;
        match exchange(&mut child, &mut output, request, kind, max_size) {
            Ok(object) => {
                self.process = Some((child, output));
                Ok(object)
            }
            // git has died. Its stderr is not read, or a full pipe could stop it, so it is asked once
            // more for the reason.
            Err(_) => {
                drop(output);
                let _ = child.wait();
                let mut again = self.git.command();
                again.args(["cat-file", "--batch"]);
                self.git.feed(&mut again, request.as_bytes(), &[]).map(|_| None)
            }
        }
    }

    fn start(&self) -> Result<(Child, BufReader<ChildStdout>)> {
        let mut command = self.git.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().map_err(Error::Missing)?;
        let output = child.stdout.take().ok_or(Error::Missing(ErrorKind::BrokenPipe.into()))?;
        Ok((child, BufReader::new(output)))
    }
}

/// Asks for one object, and reads the whole answer whether or not it is wanted.
fn exchange(
    child: &mut Child,
    output: &mut impl BufRead,
    request: &str,
    kind: &str,
    max_size: u64,
) -> io::Result<Option<Object>> {
    child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(request.as_bytes())?;
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    let Some((found, size)) = object_header(&header) else { return Ok(None) };
    let is_wanted = size <= max_size && found == kind;
    let (mut body, mut bytes) = (output.take(size), Vec::new());
    if is_wanted { io::copy(&mut body, &mut bytes) } else { io::copy(&mut body, &mut io::sink()) }?;
    // A line break follows, which also shows that the object came whole.
    output.read_exact(&mut [0])?;
    let id = header.split(' ').next().unwrap_or_default().into();
    Ok(is_wanted.then_some(Object { id, bytes }))
}

impl Drop for Objects {
    fn drop(&mut self) {
        if let Some((mut child, output)) = self.process.take() {
            drop(output);
            let _ = child.wait();
        }
    }
}
