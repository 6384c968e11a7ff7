//! `compile_commands.json`.

use std::path::Path;

use serde_json::Value;

use super::split;
use crate::frontend::c::SourceFile;
use crate::support::error::{Error, ErrorKind};

impl SourceFile {
    /// The C files of a compilation database, each with its compiler and flags. A file with several entries comes
    /// once for each. `path` is where the text came from.
    ///
    /// ```
    /// let text = r#"[{"directory": "/src", "file": "brake.c", "command": "cc -DLIMIT=120 -c brake.c"}]"#;
    /// let sources = mcdc::c::SourceFile::from_compile_commands("compile_commands.json", text)?;
    /// assert!(sources[0].path().ends_with("src/brake.c"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The text is not such a database, or it lists no C file.
    pub fn from_compile_commands(path: impl AsRef<Path>, text: &str) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        let error = |kind, what: String| Error::new(kind, format!("{}: {what}", path.display()), None);
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let entries: Vec<Value> =
            json.map_err(|it| error(ErrorKind::Syntax, format!("not a list of commands: {it}")))?;
        let mut sources = Vec::new();
        for (entry, number) in entries.iter().zip(1..) {
            let lacks = |what| error(ErrorKind::Syntax, format!("entry {number} has no {what}"));
            let file = entry["file"].as_str().ok_or_else(|| lacks("`file`"))?;
            let directory = entry["directory"].as_str().ok_or_else(|| lacks("`directory`"))?;
            let listed = entry["arguments"]
                .as_array()
                .and_then(|all| all.iter().map(|it| Some(it.as_str()?.to_owned())).collect());
            let words: Vec<String> = listed
                .or_else(|| split(entry["command"].as_str()?))
                .ok_or_else(|| lacks("valid `arguments` or `command`"))?;
            if file.ends_with(".c") {
                let entry = Some(format!("`{}` in {directory}", words.join(" ")));
                let directory = path.parent().unwrap_or(Path::new("")).join(directory);
                sources.push(Self { entry, ..Self::of_command(file, directory, &words) });
            }
        }
        if sources.is_empty() { Err(error(ErrorKind::Empty, "it lists no `.c` file".to_owned())) } else { Ok(sources) }
    }

    /// The command and the folder of its entry in a compilation database.
    pub fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }
}
