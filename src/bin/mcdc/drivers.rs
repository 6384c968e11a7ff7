//! Writes the driver for C files, or one for each file into a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf, is_separator};

use clap::{Args, ValueEnum};
use mcdc::report::Driver;

use crate::failure::{self, Failure};
use crate::output::{Destination, Output, unwritable};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct DriverFlags {
    /// The test framework that a driver for C files uses [default: none]
    #[arg(long, value_name = "NAME")]
    framework: Option<Framework>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Framework {
    None,
    Unity,
}

/// Where drivers go.
pub enum DriverOutput {
    Single(Output),
    Folder(PathBuf),
}

impl DriverFlags {
    /// Fails if a framework is named, though no driver is to be written.
    pub fn refuse(&self, goes_with: &str) -> Result<(), Failure> {
        self.framework.map_or(Ok(()), |_| Err(Failure::new(format!("--framework goes with {goes_with}"))))
    }

    /// A note on standard error says if any tests are left out.
    pub fn write(&self, driver: &Driver<'_>, output: DriverOutput) -> Result<(), Failure> {
        let text = |it: &Driver<'_>| if self.framework == Some(Framework::Unity) { it.to_unity() } else { it.to_c() };
        match output {
            DriverOutput::Single(output) => {
                note_omissions(&[driver]);
                output.print(&text(driver))
            }
            DriverOutput::Folder(folder) => {
                let (paths, drivers): (Vec<&Path>, Vec<Driver<'_>>) = driver.by_file().into_iter().unzip();
                note_omissions(&drivers.iter().collect::<Vec<_>>());
                if drivers.is_empty() {
                    failure::note("there are no tests, so no driver is written");
                }
                let mut named = file_names(&paths).into_iter().zip(&drivers);
                named.try_for_each(|(name, driver)| Output::to_file(&folder.join(name))?.print(&text(driver)))
            }
        }
    }
}

impl DriverOutput {
    /// `-o` names a folder if there is one of that name, or if the name ends with a slash.
    pub fn open(destination: &Destination, outlives_reader: bool) -> Result<Self, Failure> {
        match destination.file().filter(|path| path.is_dir() || path.to_string_lossy().ends_with(is_separator)) {
            Some(folder) => {
                fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
                Ok(Self::Folder(folder.to_owned()))
            }
            None => Ok(Self::Single(destination.open()?.outlive_reader(outlives_reader))),
        }
    }
}

fn note_omissions(drivers: &[&Driver<'_>]) {
    let omitted: usize = drivers.iter().map(|it| it.omitted()).sum();
    if omitted > 0 {
        let all = omitted + drivers.iter().map(|it| it.calls()).sum::<usize>();
        let (who, whose) = if drivers.len() == 1 { ("driver leaves", "its") } else { ("drivers leave", "their") };
        failure::note(&format!("the {who} out {omitted} of {all} tests; {whose} comments give their inputs, and why"));
    }
}

/// `fan.c` gives `fan_test.c`. Files of one name get as many of their folders before it as tell them apart.
fn file_names(paths: &[&Path]) -> Vec<String> {
    let stem = |path: &Path, depth: usize| {
        let path = path.with_extension("");
        let parts = path.components().filter(|it| matches!(it, Component::Normal(_)));
        let parts: Vec<_> = parts.map(|it| it.as_os_str().to_string_lossy()).collect();
        parts[parts.len().saturating_sub(depth)..].join("_")
    };
    let mut taken = HashSet::new();
    let name = |path: &&Path| {
        let is_unique = |depth: &usize| {
            paths.iter().filter(|it| stem(it, *depth).eq_ignore_ascii_case(&stem(path, *depth))).count() == 1
        };
        let stem = stem(path, (1..=path.components().count()).find(is_unique).unwrap_or(1));
        let mut names =
            (1..).map(|number| if number == 1 { format!("{stem}_test.c") } else { format!("{stem}_{number}_test.c") });
        names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end")
    };
    paths.iter().map(name).collect()
}
