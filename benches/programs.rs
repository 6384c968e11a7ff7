//! Times the analysis of Lustre models, once each, and counts the verdicts.
//!
//! `cargo bench --bench programs -- FOLDER_OR_FILE [CRITERION...]`. The default criterion is `property`. With
//! `mutants` in its place, the model checker alone judges the mutants of each model.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use mcdc::program::{Experiment, Lustre};
use mcdc::{Criterion, Obligation, Options, Premise, Status};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(place) = arguments.next().map(PathBuf::from) else {
        eprintln!("programs: skipped, because no folder of models was given");
        return Ok(());
    };
    let named = |name: String| {
        Criterion::OF_PROGRAMS.iter().copied().find(|it| it.name() == name).ok_or(format!("no criterion `{name}`"))
    };
    let mut names: Vec<String> = arguments.collect();
    let judges_mutants = names == ["mutants"];
    if names.is_empty() || judges_mutants {
        names = vec!["property".to_owned()];
    }
    let criteria = names.into_iter().map(named).collect::<Result<Vec<_>, _>>()?;
    let mut files = vec![place.clone()];
    if place.is_dir() {
        files = place.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "lus"));
        files.sort();
    }
    if judges_mutants {
        println!("model\tdifferent\tequivalent\tunknown\tseconds");
    } else {
        println!("model\tcriterion\tfeasible\toptimistic\tinfeasible\ton a width\tunknown\ttests\tbound\tseconds");
    }
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let program = Lustre::new(&*name, std::fs::read_to_string(&file)?).parse()?;
        if judges_mutants {
            let start = Instant::now();
            let score = program.mutate(&[], &Experiment::new().threads(1), &Options::new())?.score();
            let seconds = start.elapsed().as_secs_f64();
            println!("{name}\t{}\t{}\t{}\t{seconds:.2}", score.alive(), score.equivalent(), score.unknown());
            continue;
        }
        for &criterion in &criteria {
            let start = Instant::now();
            let analysis = program.analyze(&Options::new().criteria([criterion]))?;
            let seconds = start.elapsed().as_secs_f64();
            let count = |counts: fn(&Obligation) -> bool| analysis.obligations().filter(|it| counts(it)).count();
            let counts = [
                count(|it| it.status() == Status::Feasible),
                count(Obligation::is_optimistic),
                count(|it| it.status() == Status::Infeasible),
                count(rests_on_a_width),
                count(|it| it.status() == Status::Unknown),
                analysis.tests().len(),
                analysis.lower_bound(),
            ];
            println!("{name}\t{criterion}\t{}\t{seconds:.2}", counts.map(|count| count.to_string()).join("\t"));
            for decision in analysis.decisions() {
                let is_doubtful = |it: &&Obligation| it.status() == Status::Unknown || rests_on_a_width(it);
                for obligation in decision.obligations().iter().filter(is_doubtful) {
                    eprintln!("  {}: {}", obligation.id(), obligation.reason().map_or("", |reason| reason.text()));
                }
            }
        }
    }
    Ok(())
}

fn rests_on_a_width(obligation: &Obligation) -> bool {
    obligation.reason().is_some_and(|it| it.premises().iter().any(|it| matches!(it, Premise::IntegerWidth(_))))
}
