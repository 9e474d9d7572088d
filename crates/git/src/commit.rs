//! Writes a commit without the work tree or the index.

use crate::error::Result;
use crate::run::Git;

/// A path with its new bytes, or `None` to remove it.
pub type TreeEdit = (String, Option<Vec<u8>>);

impl Git {
    /// Writes a commit that is on no branch, and returns its id.
    pub fn commit_edits(
        &self,
        parent: Option<&str>,
        edits: &[TreeEdit],
        message: &str,
    ) -> Result<String> {
        let nobody = || {
            format!(
                "tracer <tracer@example.invalid> {} +0000",
                std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
            )
        };
        let committer = self.run(&["var", "GIT_COMMITTER_IDENT"]).unwrap_or_else(|_| nobody());
        const UNSAVED: &str = "refs/tracer/unsaved";
        let mut stream = format!(
            "commit {UNSAVED}\nmark :1\ncommitter {}\ndata {}\n{message}\n",
            committer.trim(),
            message.len()
        )
        .into_bytes();
        stream.extend(parent.iter().flat_map(|parent| format!("from {parent}\n").into_bytes()));
        for (path, bytes) in edits {
            let path = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            match bytes {
                Some(bytes) => stream.extend(
                    [
                        format!("M 100644 inline \"{path}\"\ndata {}\n", bytes.len()).as_bytes(),
                        bytes,
                        b"\n",
                    ]
                    .concat(),
                ),
                None => stream.extend(format!("D \"{path}\"\n").into_bytes()),
            }
        }
        // A branch that is reset to nothing is never written.
        stream.extend(format!("\nget-mark :1\nreset {UNSAVED}\n\ndone\n").into_bytes());
        Ok(self
            .feed(self.command().args(["fast-import", "--quiet", "--done"]), &stream, &[0])?
            .trim()
            .into())
    }
}
