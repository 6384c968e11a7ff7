//! The README and the manual show what the command really prints.

use std::path::Path;
use std::process::Command;

#[test]
fn each_console_example_prints_what_it_shows() {
    let pages =
        [include_str!("../../README.md"), include_str!("../../docs/faults.md"), include_str!("../../docs/rewrites.md")];
    let blocks: Vec<&str> = pages.iter().flat_map(|page| page.split("```console\n$ ").skip(1)).collect();
    assert!(!blocks.is_empty());
    let folder = Path::new(env!("CARGO_BIN_EXE_mcdc")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    for block in blocks {
        let (block, _) = block.split_once("```").unwrap();
        let end = if block.contains("<<'EOF'") { "\nEOF\n" } else { "\n" };
        let (command, shown) = block.split_at(block.find(end).unwrap() + end.len());
        let output = Command::new("sh").args(["-c", command]).env("PATH", &path).env("NO_COLOR", "1").output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), shown, "{command}");
    }
}
