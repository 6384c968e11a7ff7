//! Imports run one way: between the stages in the order of `docs/architecture.md`, and between files with no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module or an item, from `src` down.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    /// The names that its `use` lines bring in, each with its path.
    names: BTreeMap<String, ItemPath>,
    /// The paths that its code uses, which leaves out mere re-exports.
    uses: Vec<ItemPath>,
}

/// The code of each module, without comments and tests.
fn read(folder: &Path, path: &[String], modules: &mut BTreeMap<ItemPath, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = [path, std::slice::from_ref(&name)].concat();
        if file.is_dir() && name != "tests" {
            read(&file, &inner, modules);
        } else if file.extension().is_some_and(|it| it == "rs") && name != "tests" {
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            let is_root = matches!(&*name, "mod" | "lib" | "main");
            modules.insert(if is_root { path.to_vec() } else { inner }, code.join("\n"));
        }
    }
}

/// `a::{b, c::{d}}` gives `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes = vec![String::new()];
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let name = piece.trim_end_matches(['{', ',', '}']).trim();
        let path = format!("{}{name}", prefixes.last().unwrap());
        if piece.ends_with('{') {
            prefixes.push(path);
            continue;
        }
        paths.extend((!name.is_empty()).then(|| path.trim_end_matches("::self").to_owned()));
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

fn absolute(own: &[String], written: &str) -> ItemPath {
    let mut path = own.to_vec();
    for part in written.split("::") {
        match part {
            "crate" => path.truncate(if own.first().is_some_and(|it| it == "bin") { 2 } else { 0 }),
            "super" => drop(path.pop()),
            "self" => {}
            _ => path.push(part.to_owned()),
        }
    }
    path
}

fn parse(own: &[String], code: &str) -> Module {
    let mut module = Module::default();
    for statement in code.split(';') {
        let Some((before, tree)) = statement.rsplit_once("use ") else { continue };
        let visibility = before.rsplit('\n').next().unwrap().trim();
        if !(visibility.is_empty() || visibility.starts_with("pub")) {
            continue;
        }
        for leaf in flatten(tree) {
            let (written, name) = leaf.split_once(" as ").unwrap_or((&leaf, leaf.rsplit("::").next().unwrap()));
            module.names.insert(name.to_owned(), absolute(own, written));
            module.uses.extend(visibility.is_empty().then(|| absolute(own, written)));
        }
    }
    let inline = code.lines().filter(|line| !line.contains("use ") && !line.contains("pub(in "));
    let words = inline.flat_map(|line| line.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c))));
    module.uses.extend(words.filter(|word| word.contains("::")).map(|word| absolute(own, word)));
    module
}

/// The module that defines an item, through any re-exports. A module itself, or another crate's item, has none.
fn home(modules: &BTreeMap<ItemPath, Module>, item: &[String], steps_left: usize) -> Option<ItemPath> {
    let (module, rest) =
        (0..=item.len()).rev().map(|at| item.split_at(at)).find(|(it, _)| modules.contains_key(*it))?;
    match modules[module].names.get(rest.first()?) {
        Some(target) => home(modules, &[target, &rest[1..]].concat(), steps_left.checked_sub(1)?),
        None => Some(module.to_vec()),
    }
}

/// For each file, the other files whose items it uses.
fn imports() -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let mut code = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut code);
    let modules: BTreeMap<_, _> = code.iter().map(|(path, code)| (path.clone(), parse(path, code))).collect();
    let used = |(path, module): (&ItemPath, &Module)| {
        let homes = module.uses.iter().filter_map(|item| home(&modules, item, 9));
        (path.clone(), homes.filter(|home| home != path).collect())
    };
    modules.iter().map(used).collect()
}

#[test]
fn a_stage_uses_only_the_stages_before_it() {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| `"));
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let order: Vec<&str> = cells.flat_map(|cell| cell.split(['`', '/']).nth(1)).collect();
    let rank = |path: &ItemPath| {
        let stage = path.first()?;
        Some(order.iter().position(|it| it == stage).unwrap_or_else(|| panic!("the table lacks `{stage}`")))
    };
    for (file, used) in imports().iter().filter(|(file, _)| !file.is_empty()) {
        for other in used {
            assert!(rank(other) <= rank(file), "{} uses {}", file.join("/"), other.join("/"));
        }
    }
}

#[test]
fn files_form_no_circle() {
    let mut left = imports();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > left.len(), "the imports are not found");
    // What remains after taking off all files that use none, or that none uses, lies on or between circles.
    loop {
        let before = left.clone();
        left.retain(|file, used| {
            used.iter().any(|it| before.contains_key(it)) && before.values().any(|it| it.contains(file))
        });
        if left.len() == before.len() {
            break;
        }
    }
    let files: Vec<String> = left.keys().map(|file| file.join("/")).collect();
    assert!(files.is_empty(), "these files import each other: {files:#?}");
}
