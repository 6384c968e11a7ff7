//! A module uses only those that come before it in the table of `docs/architecture.md`.

use std::fs;
use std::path::Path;

/// The code of a module's files, without comments and tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|it| it == "tests") {
        return String::new();
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn imports_run_one_way() {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| `"));
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let order: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "lib" || name == "bin" {
            continue;
        }
        let place = order.iter().position(|it| *it == name).unwrap_or_else(|| panic!("the table lacks `{name}`"));
        for rest in code(&path).split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(order[..=place].contains(&used), "`{name}` uses `crate::{used}`");
        }
    }
}
