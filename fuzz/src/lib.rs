//! What the fuzz targets share: cheap options, and checks that hold for any input.

use mcdc::report::Format;
use mcdc::{
    Arithmetic, Criterion, DataModel, Error, Floats, Obligation, Options, Reason, Semantics, Shortfall, Status,
};

/// The formats that every report has.
pub const FORMATS: [Format; 5] = [Format::Json, Format::Text, Format::Csv, Format::Markdown, Format::Html];

/// Choices that follow from an input's bytes. So a seed is a plain file, and each mutation also tries other options.
pub struct Dice(u64);

impl Dice {
    pub fn new(bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(1, |sum, byte| sum.wrapping_mul(31).wrapping_add(u64::from(*byte))))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    /// True one time in four.
    pub fn rarely(&mut self) -> bool {
        self.pick(&[false, false, false, true])
    }

    pub fn semantics(&mut self) -> Semantics {
        use Arithmetic::{C, Checked, Exact, Wrapping};
        Semantics::new()
            .with_arithmetic(self.pick(&[C, C, C, Exact, Checked, Wrapping]))
            .with_data_model(self.pick(&[DataModel::Lp64, DataModel::Ilp32, DataModel::Int16]))
            .with_floats(self.pick(&[Floats::Finite, Floats::All]))
    }

    /// One of these criteria, with little effort.
    pub fn options(&mut self, criteria: &[Criterion]) -> Options {
        Options::new().criteria([self.pick(criteria)]).strict(self.rarely()).effort(0.0005)
    }
}

/// The value, or else nothing, once it is seen that the error can be shown.
pub fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    let check = |error: &Error| {
        assert!(!error.to_string().is_empty());
        for place in error.diagnostics().iter().filter_map(|problem| problem.place()) {
            assert!(place.text().get(place.span()).is_some(), "{error}");
        }
    };
    result.inspect_err(check).ok()
}

/// No witness failed its replay, and whatever is not feasible says why.
pub fn check_obligations<'o>(obligations: impl IntoIterator<Item = &'o Obligation>) {
    for obligation in obligations {
        assert_ne!(obligation.reason().and_then(Reason::shortfall), Some(Shortfall::Replay), "{obligation:?}");
        assert!(obligation.status() == Status::Feasible || obligation.reason().is_some(), "{obligation:?}");
    }
}

/// A report in JSON must parse, whatever text it quotes.
pub fn check_report(format: Format, bytes: &[u8]) {
    if matches!(format, Format::Json | Format::Sarif) {
        serde_json::from_slice::<serde_json::Value>(bytes).expect("the report is JSON");
    }
}
