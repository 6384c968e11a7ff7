//! `llvm-cov export`.
//!
//! A function numbers its "files": 0 is its own, and each use of a macro is another. A record gives only a stretch of
//! one of them, so its conditions are the branches that lie there, directly or through macros.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::{Detail, Fault, FunctionRecords, Position, Record, malformed, parse, unknown_version};
use crate::analysis::c::gaps::Tool;
use crate::analysis::c::gaps::files::Files;

const EXPANSION: u64 = 1;
const SKIPPED: u64 = 2;
const MCDC_BRANCH: u64 = 6;

type Stretch = (Position, Position);

#[derive(Debug)]
pub(in crate::analysis::c::gaps) struct Mcdc {
    /// In the order of the report. Before LLVM 20 or so, a constant condition has none.
    pub branches: Vec<Branch>,
    /// Like the vectors, this has the leftmost condition first, and then the others in the order of `branches`.
    pub covered: Vec<bool>,
    pub vectors: Option<Vec<Vec<Option<bool>>>>,
}

#[derive(Clone, Debug)]
pub(in crate::analysis::c::gaps) struct Branch {
    /// The use of each macro that leads to it, from the outside in, and then its own place.
    pub way: Vec<Stretch>,
    /// For each step, the function's own number for the expansion in which it lies.
    pub expansions: Vec<usize>,
    /// The file in which its own place lies.
    pub file: usize,
    /// How often it was false, and true.
    pub counts: [u64; 2],
}

#[derive(Deserialize)]
struct Document {
    data: Vec<Export>,
}

#[derive(Deserialize)]
struct Export {
    files: Option<Vec<Exported>>,
    functions: Option<Vec<Written>>,
}

#[derive(Deserialize)]
struct Exported {
    filename: String,
}

/// The first fields of a list, to which a later version may have added others.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Value>")]
struct Fields<const N: usize>([u64; N]);

impl<const N: usize> TryFrom<Vec<Value>> for Fields<N> {
    type Error = String;

    fn try_from(all: Vec<Value>) -> Result<Self, String> {
        let numbers: Vec<u64> = all.iter().take(N).map_while(Value::as_u64).collect();
        numbers.try_into().map(Self).map_err(|_| format!("a region does not start with {N} numbers"))
    }
}

impl<const N: usize> std::ops::Deref for Fields<N> {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

/// How many fields an MC/DC record has.
#[derive(Clone, Copy)]
struct Layout {
    fields: usize,
    /// The version is newer than those that are known, and may have added fields at the end.
    is_newer: bool,
}

#[derive(Deserialize)]
struct Written {
    name: String,
    #[serde(default)]
    count: u64,
    filenames: Vec<String>,
    regions: Vec<Fields<8>>,
    #[serde(default)]
    branches: Vec<Fields<9>>,
    #[serde(default)]
    mcdc_records: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
struct TestVector {
    conditions: Vec<Option<bool>>,
    executed: bool,
}

/// A record before it has its branches. Until LLVM 21 it does not say in which file it lies.
struct Bare {
    stretch: Stretch,
    file: Option<usize>,
    mcdc: Mcdc,
}

pub(super) fn functions(
    text: &str,
    version: &str,
    folder: &Path,
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Result<Vec<FunctionRecords>, Fault> {
    let mut numbers = version.split('.').map_while(|it| it.parse::<u32>().ok());
    let layout = match (numbers.next(), numbers.next()) {
        (Some(2), Some(minor)) => Layout { fields: 7, is_newer: minor > 0 },
        (Some(3), Some(0)) => Layout { fields: 10, is_newer: false },
        (Some(3), Some(minor)) => Layout { fields: 11, is_newer: minor > 1 },
        _ => return Err(unknown_version(Tool::Llvm, version, "2.0, 3.0 and 3.1 are known, which LLVM 18 to 22 write")),
    };
    let note = format!("llvm-cov's format {version} is newer than those that are known; what it has added is not read");
    notes.extend((layout.is_newer && !notes.contains(&note)).then_some(note));
    let mut functions = Vec::new();
    for export in parse::<Document>(text, Tool::Llvm)?.data {
        // The filters of `llvm-cov export` take a file off this list, but leave its functions in.
        let exported: Option<HashSet<String>> = export.files.map(|all| all.into_iter().map(|it| it.filename).collect());
        let help = "export it without `-summary-only` and `-skip-functions`";
        for written in export.functions.ok_or_else(|| Fault("lists no functions".to_owned(), Some(help)))? {
            let ids: Vec<usize> = written.filenames.iter().map(|it| files.add(it, &[folder.to_owned()])).collect();
            // A static function's name starts with that of the file that was compiled.
            let (unit, name) = written.name.rsplit_once([':', ';']).unzip();
            let why = || format!("a record or a region of `{}` does not fit version {version}", written.name);
            let records = records(&written, layout, &ids).ok_or_else(|| malformed(Tool::Llvm, &why()))?;
            let own = || written.regions.iter().filter(|it| it[5] == 0);
            let (start, end) = own().next().map(|it| stretch(it)).unzip();
            let (file, name) = (ids[0], name.unwrap_or(&written.name).to_owned());
            let unit = unit.map(|it| files.add(it, &[folder.to_owned()]));
            functions.push(FunctionRecords {
                name,
                file,
                unit,
                start: start.map_or(1, |(line, _)| line),
                end,
                has_counts: written.regions.len() > 1 || written.count > 0 || !records.is_empty(),
                records,
                is_left_out: exported.as_ref().is_some_and(|all| !all.contains(&written.filenames[0])),
                skipped: own().filter(|it| it[7] == SKIPPED).map(|it| stretch(it)).collect(),
                lines: Vec::new(),
            });
        }
    }
    Ok(functions)
}

fn stretch(numbers: &[u64]) -> Stretch {
    ((numbers[0] as usize, numbers[1] as usize), (numbers[2] as usize, numbers[3] as usize))
}

fn bare(record: &[Value], Layout { fields, is_newer }: Layout) -> Option<Bare> {
    let record = if is_newer { record.get(..fields)? } else { record };
    let lists = if fields == 11 { 2 } else { 1 };
    let (numbers, lists) = (record.len() == fields).then(|| record.split_at(fields - lists))?;
    let numbers: Vec<u64> = numbers.iter().map(Value::as_u64).collect::<Option<_>>()?;
    let covered = Vec::<bool>::deserialize(&lists[0]).ok()?;
    let vectors = lists.get(1).map(Vec::<TestVector>::deserialize).transpose().ok()?;
    if vectors.iter().flatten().any(|it| it.conditions.len() != covered.len()) {
        return None;
    }
    let vectors = vectors.map(|all| all.into_iter().filter(|it| it.executed).map(|it| it.conditions).collect());
    let mcdc = Mcdc { branches: Vec::new(), covered, vectors };
    Some(Bare { stretch: stretch(&numbers), file: numbers.get(6).map(|file| *file as usize), mcdc })
}

/// For each file, the files and stretches in which the macros that lead to it are used.
fn ways(function: &Written) -> Option<Vec<Vec<(usize, Stretch)>>> {
    let mut uses = vec![None; function.filenames.len()];
    for region in function.regions.iter().filter(|it| it[7] == EXPANSION) {
        *uses.get_mut(region[6] as usize)? = Some((region[5] as usize, stretch(region)));
    }
    let mut ways: Vec<Vec<(usize, Stretch)>> = Vec::new();
    for used in uses {
        // Files are numbered from the outside in.
        ways.push(match used {
            Some(used) => [&ways.get(used.0)?[..], &[used]].concat(),
            None => Vec::new(),
        });
    }
    Some(ways).filter(|ways| !ways.is_empty())
}

fn records(function: &Written, layout: Layout, ids: &[usize]) -> Option<Vec<Record>> {
    let ways = ways(function)?;
    let (mut records, mut free) = (Vec::new(), Vec::new());
    let record = |(line, column): Position, detail| Record { line, column: Some(column), detail };
    for it in &function.branches {
        let steps = [&ways.get(it[6] as usize)?[..], &[(it[6] as usize, stretch(it))]].concat();
        let way = steps.iter().map(|(_, stretch)| *stretch).collect();
        let expansions = steps.iter().map(|(file, _)| *file).collect();
        let branch = Branch { way, expansions, file: ids[it[6] as usize], counts: [it[5], it[4]] };
        if it[8] == MCDC_BRANCH {
            free.push((steps, branch));
        } else {
            records.push(record(branch.way[0].0, Detail::Branch(branch)));
        }
    }
    let mut all: Vec<Bare> = function.mcdc_records.iter().map(|it| bare(it, layout)).collect::<Option<_>>()?;
    // A macro's text may be a whole decision in one use, and a part of a larger one in another.
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|at| Reverse(all[*at].mcdc.covered.len()));
    let mut taken = Vec::new();
    for (done, &at) in order.iter().enumerate() {
        // All that a macro of the system holds lies at one point, so copies must share the branches there.
        let is_copy = |other: &&usize| {
            all[**other].stretch == all[at].stretch && all[**other].mcdc.covered.len() == all[at].mcdc.covered.len()
        };
        let copies =
            if all[at].stretch.0 == all[at].stretch.1 { order[done..].iter().filter(is_copy).count() } else { 1 };
        let Bare { stretch: (start, end), file, mcdc } = &mut all[at];
        let lies_in = |file: usize, steps: &[(usize, Stretch)]| {
            steps.iter().any(|(own, (from, to))| *own == file && *start <= *from && *to <= *end)
        };
        let starts = function.regions.iter().filter(|it| stretch(&it[..]).0 == *start).map(|it| it[5] as usize);
        let holds_any = |file: &usize| free.iter().any(|(steps, _)| lies_in(*file, steps));
        let is_untaken = |file: &usize| !taken.contains(&(*file, *start));
        *file = file
            .or_else(|| starts.clone().chain(0..ways.len()).find(holds_any))
            .or_else(|| starts.clone().find(is_untaken));
        taken.extend(file.map(|file| (file, *start)));
        let is_inside = |steps: &[(usize, Stretch)]| file.is_some_and(|file| lies_in(file, steps));
        let there = if copies > 1 { free.iter().filter(|(steps, _)| is_inside(steps)).count() } else { 0 };
        let share = if there > 0 && there % copies == 0 { there / copies } else { usize::MAX };
        let inside = free.extract_if(.., |(steps, _)| is_inside(steps));
        mcdc.branches = inside.take(mcdc.covered.len().min(share)).map(|(_, branch)| branch).collect();
    }
    records.extend(free.into_iter().map(|(_, branch)| record(branch.way[0].0, Detail::Branch(branch))));
    for Bare { stretch, file, mcdc } in all {
        let outermost = ways.get(file.unwrap_or(0))?.first().map_or(stretch, |(_, used)| *used);
        records.push(record(outermost.0, Detail::Mcdc(mcdc)));
    }
    Some(records)
}
