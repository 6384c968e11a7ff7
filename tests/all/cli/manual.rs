//! The README and the manual show what the command really prints, and their links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::shell;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Whether the text is what is shown, in which a line `...` stands for any lines.
fn fits(text: &str, shown: &str) -> bool {
    let Some((start, rest)) = shown.strip_prefix("...\n").map(|rest| ("", rest)).or(shown.split_once("\n...\n")) else {
        return text == shown;
    };
    let Some(text) = text.strip_prefix(start) else { return false };
    text.match_indices('\n').any(|(at, _)| fits(&text[at + 1..], rest))
}

/// Each page starts in an empty folder. A block that has a name after its language is saved there as that file.
#[test]
fn each_console_example_prints_what_it_shows() {
    let mut count = 0;
    for (path, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        for (info, block) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            if let Some((_, name)) = info.split_once(' ') {
                fs::write(folder.path().join(name), block).unwrap();
            }
            for example in format!("\n{block}").split("\n$ ").skip(1).filter(|_| info == "console") {
                let example = format!("{}\n", example.trim_end());
                let end = if example.contains("<<'EOF'") { "\nEOF\n" } else { "\n" };
                let (command, shown) = example.split_at(example.find(end).unwrap() + end.len());
                let printed = shell(folder.path(), &format!("exec 2>&1; {command}")).stdout;
                let printed = format!("{}\n", printed.trim_end());
                assert!(fits(printed.trim_start(), shown), "{}: {command}{printed}", path.display());
                count += 1;
            }
        }
    }
    assert!(count > 10);
}

#[test]
fn each_link_has_its_target() {
    let anchor = |title: &str| title.to_lowercase().replace(' ', "-").replace(['`', ',', '"', '\''], "");
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        for (link, _) in prose.split("](").skip(1).filter_map(|rest| rest.split_once(')')) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = |text: String| {
                text.lines()
                    .filter(|it| it.starts_with('#'))
                    .any(|it| anchor(it.trim_start_matches(['#', ' '])) == section)
            };
            let is_found = target.exists() && (section.is_empty() || fs::read_to_string(target).is_ok_and(has_section));
            assert!(is_found || link.starts_with("https://"), "{}: {link}", path.display());
        }
    }
}
